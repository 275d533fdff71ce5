"""What to do about a service that failed `doctor`, and what is lost until then."""

import os

from ..sources.feeds.web import CertificateError, ReplyError, SlowReplyError, UnreachableError

# By the name in SECOND_ENGINE_<NAME>_URL.
_UNTIL_THEN = {
    "incidents": "the board shows the last list it saved, and no new fire",
    "calfire": "sizes in California may lag",
    "goes_east": "heat is unknown where only this satellite sees",
    "goes_west": "heat is unknown where only this satellite sees",
    "perimeters": "new perimeters are missing",
    "firis": "new aircraft perimeters in California are missing",
    "zones": "towns stand in for the zones that are not yet saved",
    "zone_status": "evacuation orders in California may be missed",
    "evacuations": "evacuation orders in California may be missed",
    "oregon_evacuations": "evacuation levels in Oregon may be missed",
    "places": "towns under 500 people are missing, unless they were saved before",
    "forecast": "chances go without weather, and a scenario needs a typed wind",
    "nws": "red flag warnings are unknown",
    "osrm": "drive times are estimates",
    "weather_history": "training cannot fetch past weather",
    "census": "a zone with no population of its own has none",
    "stations": "a roster's stations must be typed in",
    "tiles": "the maps show only borders and towns",
}
_STANDBY = (
    " Check this server's clock, too. If NOAA has moved to its standby satellite, give that one's bucket."
)


def remedy(name: str, host: str, error: Exception) -> str:
    return f"{_step(name, host or 'its host', error)} Until then, {_UNTIL_THEN[name]}."


def _step(name: str, host: str, error: Exception) -> str:
    setting, is_satellite = f"SECOND_ENGINE_{name.upper()}_URL", name.startswith("goes")
    if is_satellite and not os.environ.get(setting) and os.environ.get("SECOND_ENGINE_GOES_URL"):
        setting = "SECOND_ENGINE_GOES_URL"
    status = (error.status or 0) if isinstance(error, ReplyError) else 0
    if isinstance(error, UnreachableError):
        return f"Have the firewall let this server reach {host}. Behind a proxy, set HTTPS_PROXY."
    if isinstance(error, CertificateError):
        return "If your network inspects HTTPS, set REQUESTS_CA_BUNDLE to the file of its certificate."
    if status == 429:
        return "Its limit on calls is reached. Wait, and try again."
    if isinstance(error, SlowReplyError) or status == 408 or status >= 500:
        return "The service is down or busy. Try again in a few minutes."
    if os.environ.get(setting):
        step = f"Check the address in {setting}."
    else:
        step = f"Try again. If it lasts, a web filter is in the way or the service has moved: set {setting}."
    return step + _STANDBY * is_satellite
