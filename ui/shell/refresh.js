// Asks whether there is news for the page. Only a plain "no" spares it a run, so no fault can freeze a page.

const NO_NEWS = 204;
const app = document.querySelector('[data-testid="stApp"]');
const isAtRest = () => app.dataset.testScriptState === "notRunning" && app.dataset.testConnectionState === "CONNECTED";

export default ({ parentElement, data, setTriggerValue }) => {
  parentElement.stopAsking?.(); // this runs again whenever `data` changes
  const period = data.every_seconds * 1000;
  const stopped = new AbortController();

  const ask = async () => {
    if (!isAtRest()) return;
    const address = `${location.pathname.replace(/\/$/, "")}/news/${data.token}`;
    const options = { cache: "no-store", redirect: "manual", signal: AbortSignal.timeout(period) };
    const status = await fetch(address, options).then((reply) => reply.status, () => null);
    if (status !== NO_NEWS && isAtRest() && !stopped.signal.aborted) setTriggerValue("news", true);
  };

  const timer = setInterval(ask, period);
  document.addEventListener("visibilitychange", () => document.hidden || ask(), { signal: stopped.signal });
  return (parentElement.stopAsking = () => {
    stopped.abort();
    clearInterval(timer);
  });
};
