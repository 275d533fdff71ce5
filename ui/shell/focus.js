// Keeps the keyboard's place: Streamlit draws a menu's form at the end of the page, and a redraw can drop the focus.

const FORM = '[data-testid="stPopoverBody"]';
const OPENER = '[data-testid="stPopoverButton"][aria-expanded="true"]';
const CONTROL = "a[href], button, input, summary";
const SETTLE_MS = [0, 200, 800]; // a control can mount a little after its run has ended

const app = document.querySelector('[data-testid="stApp"]');
let isByKeyboard = false; // on a phone, a focus that nobody asked for would bring up the keys
let place; // the control that last had the focus, and what was round it

// A stop at each end of an open form, which leads back to the button that opened it.
let isEntering = false;
const [before, after] = [0, 1].map(() => {
  const stop = Object.assign(document.createElement("span"), { tabIndex: 0 });
  stop.style.position = "absolute";
  stop.onfocus = () => isEntering || [...document.querySelectorAll(OPENER)].at(-1)?.focus();
  return stop;
});

function leadIntoForm(event) {
  const form = [...document.querySelectorAll(FORM)].at(-1);
  if (event.key !== "Tab" || !form) return;
  form.prepend(before);
  form.append(after);
  if (event.shiftKey || !event.target.matches(OPENER)) return;
  isEntering = true;
  before.focus({ preventScroll: true }); // the key then takes it on to the form's first control
  isEntering = false;
}

function notePlace({ target }) {
  if (!app.contains(target)) return; // a form or a menu, whose opener stays the place
  const around = [];
  for (let part = target.parentElement; part; part = part.parentElement) around.push(part);
  const key = target.closest('[data-testid="stElementContainer"]')?.className.match(/st-key-\S+/)?.[0];
  place = { target, around, key, title: target.closest(".st-key-navigation") && titleOf(target) };
}

const titleOf = (control) => control.querySelector("p")?.textContent;

// The same control drawn anew, or else the spot where it stood: never a neighbor, which a second Enter would press.
function returnToPlace() {
  if (!isByKeyboard || !place || ![document.body, place.spot].includes(document.activeElement)) return;
  const { target, around, key, title } = place;
  if (target.isConnected && !target.disabled) return;
  const controls = (within) => [...document.querySelectorAll(`${within} :is(${CONTROL}):not(:disabled)`)].filter((each) => each.checkVisibility());
  const same = title ? controls(".st-key-navigation").find((each) => titleOf(each) === title) : key && controls(`.${CSS.escape(key)}`)[0];
  if (same) return same.focus({ preventScroll: true });
  const spot = around.find((part) => part.isConnected && part.checkVisibility() && part.offsetHeight);
  if (!spot || spot === document.activeElement) return;
  if (!spot.hasAttribute("tabindex")) spot.tabIndex = -1;
  const lost = place;
  spot.focus({ preventScroll: true });
  place = { ...lost, spot }; // in case the control is only late
}

addEventListener("keydown", (event) => ((isByKeyboard = true), leadIntoForm(event)), true);
addEventListener("pointerdown", () => (isByKeyboard = false), true);
addEventListener("focusin", notePlace, true);
new MutationObserver(() => {
  if (app.dataset.testScriptState === "notRunning") for (const ms of SETTLE_MS) setTimeout(returnToPlace, ms);
}).observe(app, { attributeFilter: ["data-test-script-state"] });

export default () => {};
