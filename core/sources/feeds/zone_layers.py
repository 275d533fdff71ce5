"""California's evacuation zones, and the official statuses laid over them."""

import json
import math
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

import pandas as pd

from ...errors import FeedError
from ..status_join import StatusList, with_statuses
from ..zones import join_zones, zone_rows
from . import saved
from .feed import Caution, Feed, Needs, Reading
from .layers import (
    ASK_THE_AGENCY,
    DOUBTED_FOR,
    US_OPTIONS,
    JoinedLayers,
    Layer,
    joined,
    query_shapes,
    shape_table,
)
from .odd_records import Features, read_around_odd
from .perimeter_layers import CAL_FIRE_SERVICES
from .status_layers import CALIFORNIA, Bounds, StatusLayer

Tile = tuple[int, int]

ZONES_FRESH_FOR = timedelta(days=1)
ZONES_DOUBTED_FOR = timedelta(days=7)  # counties redraw their zones, but hardly ever withdraw them

_LOS_ANGELES = (-119, 34, -118, 35)  # a degree that is zoned from the city to the desert
# The list of all zones is kept for a day, so its own status field is too old to show.
_WITHOUT_STATUS = replace(US_OPTIONS, columns={"official": ""})


@dataclass(frozen=True, eq=False)
class TileZones:
    rows: pd.DataFrame
    fetched_at: datetime
    unread: int  # records

    def is_due(self, now: datetime) -> bool:
        """An empty tile may be the sea, or a layer caught while it was being reloaded."""
        return abs(now - self.fetched_at) > (DOUBTED_FOR if self.rows.empty else ZONES_FRESH_FOR)


Tiles = dict[Tile, TileZones]


class ZoneTiles(Feed[Tiles]):
    """Every zone, a whole degree at a time, so that a growing fire asks for pieces that are already held."""

    name, title = "zones", "California's zones"
    default_url = f"{CAL_FIRE_SERVICES}/Evacuations_All_Zones_view/FeatureServer/0/query"
    follows_needs = True

    @property
    def old_after(self) -> timedelta:
        return 2 * ZONES_FRESH_FOR

    def fetch(self, last: Reading[Tiles], needs: Needs, now: datetime) -> Iterator[tuple[Tiles, datetime]]:
        """Once the service has failed, the other tiles make do with their saved copies."""
        tiles = {tile: held for tile, held in (last.value or {}).items() if tile in needs.tiles}
        due = [tile for tile in needs.tiles if tile not in tiles or tiles[tile].is_due(now)]
        outage: Exception | None = None
        doubt: Exception | None = None
        for tile in sorted(due, key=lambda tile: (tile in tiles, tile)):
            held = tiles.get(tile) or self._restored(tile)
            if not outage and (held is None or held.is_due(now)):
                try:
                    features = self._ask((*tile, tile[0] + 1, tile[1] + 1))
                except FeedError as error:
                    outage = error
                else:
                    try:
                        held = self._believed(tile, features, held, now)
                    except Exception as error:
                        doubt = error
            if held and held is not tiles.get(tile):
                tiles = tiles | {tile: held}
                yield tiles, min(each.fetched_at for each in tiles.values())
        if failure := outage or doubt:
            raise failure

    def probe(self) -> str | Caution:
        zones = self._read(self._ask(_LOS_ANGELES), datetime.now(UTC))
        if zones.rows.empty:
            raise FeedError("It sent no zones for Los Angeles County, which has hundreds.")
        found, doubts = f"{len(zones.rows):,} zones around Los Angeles.", f"{zones.unread} cannot be read."
        return Caution(f"{found} {doubts}", ASK_THE_AGENCY) if zones.unread else found

    def _believed(self, tile: Tile, features: Features, held: TileZones | None, now: datetime) -> TileZones:
        """Only a reply that can be read, and has not lost its zones, replaces the saved one."""
        if held:
            saved.refuse_shrunken(len(held.rows), len(features), now - held.fetched_at, ZONES_DOUBTED_FOR)
        zones = self._read(features, now)
        saved.save(self.name, f"{self.url}{tile}", features, now)
        return zones

    def _restored(self, tile: Tile) -> TileZones | None:
        """A copy that cannot be read is as good as none."""
        with suppress(Exception):
            if copy := saved.load(self.name, f"{self.url}{tile}"):
                return self._read(copy.data, copy.fetched_at)
        return None

    def _read(self, features: Features, fetched_at: datetime) -> TileZones:
        rows, odd = read_around_odd(
            features, lambda part: zone_rows(shape_table(part, self.title), _WITHOUT_STATUS)
        )
        return TileZones(rows, fetched_at, len(odd))

    def _ask(self, box: Bounds) -> Features:
        corners = dict(zip(("xmin", "ymin", "xmax", "ymax"), box, strict=True))
        envelope = {
            "geometry": json.dumps(corners | {"spatialReference": {"wkid": 4326}}),
            "geometryType": "esriGeometryEnvelope",
            "inSR": 4326,
            "spatialRel": "esriSpatialRelIntersects",
        }
        return query_shapes(self.url, envelope)


ZONES = ZoneTiles()


def tiles_under(boxes: Iterable[Bounds]) -> frozenset[Tile]:
    """The whole degrees of California that some boxes touch."""
    tiles: set[Tile] = set()
    for box in boxes:
        west, south = map(max, box[:2], CALIFORNIA[:2])
        east, north = map(min, box[2:], CALIFORNIA[2:])
        if west <= east and south <= north:
            columns, rows = (
                range(math.floor(low), math.floor(high) + 1) for low, high in ((west, east), (south, north))
            )
            tiles.update((column, row) for column in columns for row in rows)
    return frozenset(tiles)


def zones_in(
    tiles: frozenset[Tile], zones: Reading[Tiles], statuses: dict[StatusLayer, Reading[Layer]], now: datetime
) -> JoinedLayers:
    """The zones of some tiles, and every area that has an official status.

    `attrs["zoned"]` counts the first rows, which are the tiles' own, or is 0 until every tile has come.
    """
    held = [zones.value[tile] for tile in sorted(tiles) if zones.value and tile in zones.value]
    # A zone on a tile's edge comes with each tile, and joining its copies would be slow.
    every = [pd.concat([tile.rows for tile in held]).drop_duplicates()] if held else []
    listed = join_zones(every or [zone_rows(shape_table([], ""), US_OPTIONS)])
    lists = [
        StatusList(feed.agency, feed.ground, had.value.rows) for feed, had in statuses.items() if had.value
    ]
    table, is_complete = with_statuses(listed, lists), len(held) == len(tiles)
    table.attrs["zoned"] = len(listed) if is_complete else 0
    found = joined(table, list(statuses.values()), now)
    if not tiles:
        return found
    notice = (zones if is_complete else replace(zones, fetched_at=None)).notice(now)
    unread = sum(tile.unread for tile in held)
    odd = f"{ZONES.title}: {unread} of its records cannot be read." if unread else None
    return replace(
        found,
        source=", ".join(filter(None, [ZONES.title if held else "", found.source])),
        notices=(*filter(None, [notice, odd]), *found.notices),
    )
