// Asks whether there is news for the page. Only a plain "no" spares a shown page a run, so no fault can freeze a page.

const NEWS = 200, NO_NEWS = 204;
const SILENT_SECONDS = 20;
const app = document.querySelector('[data-testid="stApp"]');
const isAtRest = () => app.dataset.testScriptState === "notRunning" && app.dataset.testConnectionState === "CONNECTED";
// A network that drops, or a server that hangs, leaves the connection looking open for many minutes.
const tellSilence = (isSilent) => dispatchEvent(new CustomEvent("server-silence", { detail: isSilent }));

export default ({ parentElement, data, setTriggerValue }) => {
  parentElement.stopAsking?.(); // this runs again whenever `data` changes, as it does at each run
  const period = data.every_seconds * 1000;
  const stopped = new AbortController();
  let unanswered = 0; // counted and not timed, so that a sleep is no silence

  const ask = async () => {
    if (!isAtRest()) return;
    const address = `${location.pathname.replace(/\/$/, "")}/news/${data.token}`;
    const options = { cache: "no-store", redirect: "manual", signal: AbortSignal.timeout(period) };
    const status = await fetch(address, options).then((reply) => reply.status, () => null);
    if (stopped.signal.aborted) return;
    const canWait = status === NEWS && document.hidden; // the tab asks again the moment that it is shown
    unanswered = status === NO_NEWS || canWait ? 0 : unanswered + 1;
    tellSilence(unanswered * data.every_seconds > SILENT_SECONDS);
    if (unanswered && isAtRest()) setTriggerValue("news", true);
  };

  const timer = setInterval(ask, period);
  document.addEventListener("visibilitychange", () => document.hidden || ask(), { signal: stopped.signal });
  return (parentElement.stopAsking = () => {
    stopped.abort();
    clearInterval(timer);
    tellSilence(false);
  });
};
