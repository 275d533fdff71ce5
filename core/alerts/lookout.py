"""One look: every notice that holds for a list of fires, for some places and dispatch areas."""

import logging
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from .. import words
from ..decisions.dispatch.areas import Area
from ..errors import UserError
from ..ignitions.model import DEFAULT_MODEL, folder_before
from ..sources.my_places import Places, kept_places
from ..watch.board import BoardChoices, build_board
from ..watch.listing import Listing
from ..watch.live import Watch
from ..watch.places import PlacesSituation, places_situation
from ..watch.places_sources import SourceAge
from ..watch.shipped import shipped_model
from .area_notices import LIVE, area_notices
from .areas import kept_areas
from .notice import ORDER, Notice
from .triggers import place_notices

PARTIAL_HEAT = "Some satellite heat is missing, so it may be worse."

log = logging.getLogger(__name__)


@dataclass
class Look:
    places: Places = ()
    areas: Sequence[Area] = ()
    zone: str = "UTC"  # of the first place, or else the first area
    notices: list[Notice] = field(default_factory=list)
    known: list[Notice] = field(default_factory=list)  # old news
    faults: list[str] = field(default_factory=list)
    order_sources: Sequence[SourceAge] = ()  # that cover the places

    @property
    def is_sure_of_orders(self) -> bool:
        return not (self.faults or any(source.is_down for source in self.order_sources))

    @contextmanager
    def part(self, what: str) -> Iterator[None]:
        """One part that fails must not silence the rest."""
        try:
            yield
        except UserError as error:
            self.faults.append(f"{what} cannot be checked. {error}")
        except Exception as error:
            log.exception("%s could not be checked.", what)
            self.faults.append(f"{what} cannot be checked ({type(error).__name__}).")


def take_look(watch: Watch, listing: Listing, places: Places | None, areas: Sequence[Area]) -> Look:
    """With no `places`, the kept ones. The areas chosen on the page join those given."""
    look = Look(areas=areas)
    with look.part("The page's dispatch areas"):
        look.areas = list(dict.fromkeys([*areas, *kept_areas()]))
    with look.part("My places"):
        look.places = kept_places() if places is None else places
        if look.places:
            look.zone = look.places[0].time_zone
            situation = places_situation(watch, listing, look.places)
            look.order_sources = [source for source in situation.sources if source.kind == "orders"]
            notices = place_notices(situation)
            look.notices += notices if places is None else _linked_to_board(notices, situation)
    for area in look.areas:
        with look.part(area.label):
            folder = _model_folder(listing)
            board = build_board(
                listing, shipped_model(folder), BoardChoices(area, model_folder=folder), watch
            )
            due, known = area_notices(board)
            doubt = f" {PARTIAL_HEAT}" * board.heat.is_partial
            look.notices += [replace(notice, detail=notice.detail + doubt) for notice in due]
            look.known += known
            look.zone = board.zone if look.zone == "UTC" else look.zone
    return look


def watched_words(places: Places, areas: Collection[Area]) -> str:
    """`3 places and 1 dispatch area`, or nothing."""
    counts = ((len(places), "place"), (len(areas), "dispatch area"))
    return " and ".join(words.count(number, noun) for number, noun in counts if number)


def _model_folder(listing: Listing) -> Path:
    return (folder_before(listing.replayed_from) if listing.replayed_from else None) or DEFAULT_MODEL


def _linked_to_board(notices: list[Notice], situation: PlacesSituation) -> Iterator[Notice]:
    """The My places page knows only the kept places, so the board or the Threat page stands in."""
    try:
        kept = {place.place_id for place in kept_places()}
    except UserError:
        kept = set()
    reports = dict(zip(situation.fires["fire_id"], situation.fires["report_id"], strict=True))
    link = situation.link or LIVE
    for notice in notices:
        about = notice.about[0]
        if notice.audience.key in kept:
            yield notice
        elif isinstance(report := reports.get(about), str):
            yield replace(notice, path="/", query=(("fire", report), *link))
        elif about in reports:  # a perimeter with no report
            yield replace(notice, path="/Threat", query=(("fire", about), *link))
        else:
            yield replace(notice, path="/Threat" if notice.kind == ORDER else "/", query=link)
