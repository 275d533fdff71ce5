// Times each decision's click, and says "Not saved" when the server cannot take it or does not answer.

const DECIDES = '[data-decides], [class*="st-key-decides_"], [data-testid="stFormSubmitButton"]';
const CONTROL = `${DECIDES}, [data-asks], [data-testid="stButton"]`;
const TYPED_IN = '[data-testid="stTextInput"], [data-testid="stNumberInput"]';
const SLOW_SECONDS = 4;
const WORDS = {
  down: "Not saved: the server is not answering. Decide again when it is back.",
  slow: "Not saved yet: waiting for the server.",
  // The server may have saved it and failed before it could say so.
  lost: "Not saved, unless the board shows it once the server is back. It will not be applied later.",
  silent: "This page is out of date: the server is not answering. Check your network, then reload.",
  advice:
    "The server is not answering. This page is out of date, and nothing can be saved. It comes back by itself: " +
    "until then, log decisions on paper. If it lasts, check your network and call whoever runs the server.",
};

const app = document.querySelector('[data-testid="stApp"]');
const stamps = new WeakMap(); // for the page and for each form, how to send the time of a click
let leads = []; // of the server's clock over this one, each too small by the time that it took to come
let lateSeconds, awaited, timers = [];
let redraw = "done"; // after a lost connection, the server knows no button until it has drawn them again

const banner = Object.assign(document.createElement("div"), { className: "not-saved", popover: "manual", role: "alert" });
const close = Object.assign(document.createElement("button"), { textContent: "OK", onclick: () => say() });
document.body.append(banner);

function say(kind) {
  banner.dataset.kind = kind ?? "";
  banner.replaceChildren(...(kind ? [WORDS[kind], close] : []));
  banner.togglePopover(false); // shown afresh, it lies over any open dialog
  banner.togglePopover(Boolean(kind));
}

addEventListener("server-silence", ({ detail: isSilent }) => {
  if (isSilent && !banner.dataset.kind) say("silent");
  else if (!isSilent && banner.dataset.kind === "silent") say();
});

function stopWaiting() {
  timers.forEach(clearTimeout);
  awaited = undefined;
}

function stamp(scope) {
  stopWaiting();
  say();
  awaited = Date.now() / 1000 + Math.max(...leads);
  stamps.get(scope)("at", awaited);
  // A form with a field out of range is never sent, and says so itself.
  const unanswered = (kind) => () => (scope.querySelector('[aria-invalid="true"]') ? stopWaiting() : say(kind));
  timers = [setTimeout(unanswered("slow"), SLOW_SECONDS * 1000), setTimeout(unanswered("lost"), lateSeconds * 1000)];
}

const isConnected = () => app.dataset.testConnectionState === "CONNECTED";

function onGesture(event) {
  const within = (selector) => event.composedPath().find((part) => part.matches?.(selector));
  const form = within('[data-testid="stForm"]');
  const isEnter = event.key === "Enter";
  const decides = {
    pointerdown: false,
    click: within(DECIDES) && within("button") && within("dialog form")?.checkValidity() !== false,
    keydown: within(TYPED_IN) && (form ? isEnter : within(DECIDES) && /^(Enter|ArrowUp|ArrowDown)$/.test(event.key)),
    change: within(DECIDES) && within(TYPED_IN),
  }[event.type];
  if (!isConnected() || (decides && redraw !== "done")) {
    // Streamlit disables its own controls: they then get no click, and their keys go to the page.
    const isPress = event.type === "keydown" ? isEnter && event.target === document.body : within(CONTROL);
    // After some seconds it lays a dialog over the page, which takes the click that was meant for a button.
    if (event.type === "pointerdown" && document.querySelector('[role="dialog"]') && !within('[role="dialog"], .not-saved')) say("down");
    if (!decides && !isPress) return;
    event.preventDefault();
    event.stopPropagation();
    say("down");
  } else if (decides && stamps.has(form ?? app) && !(within("[data-decides]") && event.detail > 1)) {
    stamp(form ?? app);
  }
}

for (const type of ["pointerdown", "click", "keydown", "change"]) addEventListener(type, onGesture, true);

// Streamlit's dialog tells its reader to type a command in a terminal.
const advice = Object.assign(document.createElement("p"), { className: "cut-off-advice", textContent: WORDS.advice });
const rewording = new MutationObserver(() => {
  const title = [...document.querySelectorAll('[role="dialog"] > h2')].find((each) => each.textContent === "Connection error");
  if (title && !advice.isConnected) title.nextElementSibling.prepend(advice);
});

new MutationObserver((changes) => {
  document.body.classList.toggle("is-cut-off", !isConnected());
  if (isConnected()) rewording.disconnect();
  else rewording.observe(document.body, { childList: true, subtree: true });
  if (!isConnected()) {
    redraw = "due";
    dispatchEvent(new Event("connection-lost"));
    if (awaited) say("lost");
    stopWaiting();
  } else if (changes.some((change) => change.attributeName === "data-test-connection-state")) {
    stamps.get(app)?.("back_at", Date.now()); // Streamlit would leave the page as it was, even for a new server
  } else if (redraw === "begun" && app.dataset.testScriptState === "notRunning") redraw = "done";
}).observe(app, { attributeFilter: ["data-test-connection-state", "data-test-script-state"] });

// A question is there to be answered. Each kind of box loads on first use, so a later one can come first.
function focusFirstBox(dialog) {
  if (!dialog?.isConnected) return;
  if (dialog.querySelector('[data-testid="stSkeleton"]')) setTimeout(focusFirstBox, 20, dialog);
  else dialog.querySelector("input")?.focus();
}

export default function ({ data, parentElement, setStateValue }) {
  const form = (parentElement.host ?? parentElement).closest('[data-testid="stForm"]');
  stamps.set(form ?? app, setStateValue);
  if (form) return focusFirstBox(form.closest('[role="dialog"]'));
  lateSeconds = data.late_seconds;
  leads = [...leads.slice(-4), data.now - Date.now() / 1000];
  if (redraw === "due" && isConnected()) redraw = app.dataset.testScriptState === "notRunning" ? "done" : "begun";
  if (data.answered >= awaited) {
    stopWaiting();
    say();
  }
}
