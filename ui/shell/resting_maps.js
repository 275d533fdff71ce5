// A deck.gl map asks for 60 frames a second for as long as it is on the page, even with nothing to draw.
// While nobody touches the page and nothing is drawn, its loop gets a frame every two seconds.
// So it does while a redraw has yet to reach it, unless a hand is on it: its frames would hold up the lists.

const MAP_LOOP = "bound _animationFrame";
const MAP = '[data-testid="stDeckGlJsonChart"]';
const AWAKE_MS = 1000, RESTING_MS = 2000, DRAWING_MS = 4;
const { requestAnimationFrame: request, cancelAnimationFrame: cancel } = window;
const held = new Map();
let awakeUntil = 0, touchedUntil = 0, lastId = 0, timer;

function isResting() {
  const now = performance.now();
  return now >= awakeUntil || (now >= touchedUntil && !document.querySelector(`[data-stale="false"] ${MAP}`));
}

function release() {
  clearTimeout(timer);
  timer = undefined;
  if (held.size) request(runHeld);
}

function runHeld(time) {
  const start = performance.now();
  for (const [id, frame] of [...held]) if (held.delete(id)) frame(time);
  if (performance.now() - start > DRAWING_MS) wake();
}

function wake(event) {
  awakeUntil = performance.now() + AWAKE_MS;
  if (event?.target?.closest?.(MAP)) touchedUntil = awakeUntil;
  if (timer && !isResting()) release();
}

window.requestAnimationFrame = (frame) => {
  if (frame.name !== MAP_LOOP) return request(frame);
  held.set(--lastId, frame); // below zero, apart from the browser's own
  if (isResting()) timer ??= setTimeout(release, RESTING_MS);
  else if (held.size === 1) request(runHeld);
  return lastId;
};
window.cancelAnimationFrame = (id) => void (held.delete(id) || cancel(id));

for (const type of ["pointermove", "pointerdown", "pointerup", "wheel", "keydown", "input", "resize", "visibilitychange"]) {
  addEventListener(type, wake, { capture: true, passive: true });
}
// A redraw, a change of theme, or a map that has just come.
new MutationObserver(wake).observe(document.body, { subtree: true, childList: true, attributes: true });

export default () => {};
