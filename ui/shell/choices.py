"""Every choice on every page, each held once. `ui.shell.address` lists them.

A choice lasts for the session and is mirrored in the address, so that a reload, a restarted server
or a shared link opens the same view. One that cannot be honored is named on the page.
"""

from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

import streamlit as st

from . import text
from .address import CHOICES, read_address, written

if TYPE_CHECKING:
    from core.decisions.dispatch.areas import Area
    from core.ignitions.model import Model


def _choices() -> dict[str, Any]:
    if "choices" not in st.session_state:
        found, unread = _in_address()
        st.session_state["choices"] = {name: choice.default for name, choice in CHOICES.items()} | found
        st.session_state["given_up"] = [_unread(part) for part in unread]
    return st.session_state["choices"]


def _in_address() -> tuple[dict[str, Any], list[str]]:
    return read_address({key: st.query_params.get_all(key) for key in st.query_params}, _page())


def _page() -> str:
    return st.session_state.get("page", "")


def _unread(part: str) -> str:
    return f"This link's {part} cannot be read, so the page shows its default."


def chosen(name: str) -> Any:
    """The current value of one of the choices."""
    return _choices()[name]


def choose(name: str, value: Any) -> None:
    """Change one of the choices, for every page."""
    if value != chosen(name):
        if name == "area":
            choose("areas", "")
        if name in ("area", "fires", "replay") and _page() != CHOICES["threat_fire"].page:
            choose("threat_fire", None)
        if name == "threat_fire" and chosen(name) is not None:  # a typed wind is that fire's, and no other's
            choose("wind_kmh", None)
            choose("wind_from", None)
    _choices()[name] = value
    _mirror(name)


def give_up(name: str, why: str, instead: Any = None) -> NoReturn:
    """Go on with the default, or `instead`, and say `why` above the page until that is dismissed."""
    choose(name, CHOICES[name].default if instead is None else instead)
    st.session_state["given_up"].append(why)
    st.rerun()


def require(name: str, is_possible: bool) -> None:
    """Give up a choice that its page cannot show."""
    if not is_possible and chosen(name) != CHOICES[name].default:
        give_up(name, _unread(f"{CHOICES[name].key(name, _page())}={str(chosen(name))[:80]}"))


def show_given_up() -> None:
    if reasons := st.session_state["given_up"]:
        with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
            st.warning(text.plain(" ".join(reasons)))
            st.button("OK", key="given_up_read", on_click=reasons.clear)


def _mirror(name: str) -> None:
    key, texts = CHOICES[name].key(name, _page()), written(name, chosen(name))
    if not texts:
        st.query_params.pop(key, None)
    elif st.query_params.get_all(key) != texts:
        st.query_params[key] = texts


def mirror_choices(page: str) -> None:
    """Put the choices back in the address, which a change of page clears."""
    has_arrived, st.session_state["page"] = page != _page(), page
    choices = _choices()
    if has_arrived:  # perhaps by another page's link to one of this page's views
        choices |= {name: value for name, value in _in_address()[0].items() if CHOICES[name].page == page}
    for name, choice in CHOICES.items():
        if choice.key(name, page) != name:
            st.query_params.pop(name, None)
        _mirror(name)


def bound(name: str, options: Iterable[Any] | None = None) -> dict[str, Any]:
    """Arguments that tie a widget to a choice: `st.text_input("Desk", **bound("desk"))`."""
    value = chosen(name)
    key = key_showing(name, value)
    tie = {"key": key, "on_change": lambda: choose(name, st.session_state[key])}
    if options is None:
        return tie | {"value": value}
    require(name, value in (listed := list(options)))
    return tie | {"options": listed, "index": listed.index(value)}


def choose_tab(label: str, name: str, options: Iterable[str], **look: Any) -> str:
    """A row of buttons, tied to a choice."""
    tie = bound(name, map(str, options))
    st.segmented_control(
        label, default=tie["options"][tie.pop("index")], required=True, wrap=True, **tie, **look
    )
    return chosen(name)


def key_showing(name: str, value: Any) -> str:
    """A widget's key, which changes when its value was changed from elsewhere.

    Setting the old widget's state instead would let a browser that is a moment behind set it back.
    """
    number = st.session_state.get(f"{name}_widget", 0)
    if st.session_state.get(f"{name}_{number}", value) != value:
        number = st.session_state[f"{name}_widget"] = number + 1
    return f"{name}_{number}"


def is_metric() -> bool:
    return chosen("units") == "metric"


def cost_ratio() -> float:
    """The cost of a missed escalation over that of a needless dispatch."""
    return chosen("cost_ratio")


def chosen_area() -> "Area":
    from core.decisions.dispatch.areas import parse_area

    return parse_area(chosen("area"))


def check_models() -> None:
    """A link can name a model that this server lacks, and a model can be deleted while it is chosen."""
    if name := chosen("model"):
        from core.ignitions.model import available_models

        if name not in available_models():
            give_up("model", f"There is no model {name[:80]} here. These are the shipped model's figures.")
    if name := chosen("threat_model"):
        from core.zones.model import SHIPPED, available_threat_models

        if name == SHIPPED.name:
            choose("threat_model", None)
        elif name not in available_threat_models():
            give_up("threat_model", f"There is no threat model {name[:80]} here. This is the shipped one.")


def chosen_model_folder() -> Path:
    """The model picked under Settings. Otherwise the shipped one, or for a replay one that never saw it."""
    from core.ignitions.model import DEFAULT_MODEL, available_models

    name = chosen("model")
    if name is None and chosen("fires") == "replay" and chosen("replay"):
        from core.shift.replay import open_replay

        name = unseen_model(open_replay(chosen("replay")).start)
    return available_models().get(name, DEFAULT_MODEL)


def unseen_model(time: datetime) -> str | None:
    """The name to choose for the newest shipped model that never saw `time`."""
    from core.ignitions.model import available_models, model_before, read_card

    model = model_before(time)
    if model is None:
        return None
    return next(name for name, folder in available_models().items() if read_card(folder) == model.card)


def chosen_model() -> "Model":
    folder = chosen_model_folder()
    return _open_model(folder, (folder / "card.json").stat().st_mtime)


@st.cache_resource(max_entries=8, show_spinner=False)
def _open_model(folder: Path, saved_at: float) -> "Model":
    from core.ignitions.model import DEFAULT_MODEL, load_model
    from core.watch.shipped import shipped_model

    return shipped_model() if folder == DEFAULT_MODEL else load_model(folder)
