"""Threat to zones, beside GeoPandas measuring the same gaps and nothing more.

The baseline joins zones to fires within 50 km in an equal-area projection, and takes each pair's distance
to the newest perimeter and the one before. For a report it takes the distance to its point. It gives no
chance at all, and reads no heat.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from pathlib import Path
from statistics import median

import geopandas
import numpy as np
import pandas as pd
import shapely

from core.decisions.board import assess_fires
from core.decisions.threatened import whom_threatened
from core.ignitions.model import load_model
from core.places.towns import towns
from core.sources.fires import read_fires
from core.sources.heat import read_heat
from core.sources.perimeters import read_perimeters
from core.sources.zones import read_zones
from core.watch.live import Watch
from core.watch.threat_reports import with_file
from core.zones.forecaster import ThreatForecaster
from core.zones.people import town_zones
from core.zones.situation import Situation
from core.zones.threat import threat, threat_table
from tests.support.dashboard import SCREEN, chromium, running_dashboard

from .harness import Timing, time_call, time_command, time_python

SIZES = {"small": (1, 500), "usual": (100, 26_000), "ten times": (1_000, 26_000)}
BASELINE = "GeoPandas, gaps only"

PLAIN = """
import sys, geopandas
def gaps(fires, zones, crs=3310):
    fires, zones = fires.to_crs(crs).sort_values("time"), zones.to_crs(crs)
    newest, before = (fires.groupby("fire_id").nth(n).set_index("fire_id") for n in (-1, -2))
    pairs = newest.sjoin(zones, predicate="dwithin", distance=50_000)
    shapes = zones.geometry.iloc[pairs["index_right"]]
    pairs["gap"] = pairs.distance(shapes, align=False)
    pairs["before"] = before.loc[pairs.index].distance(shapes, align=False)
    return pairs[["zone_id", "gap", "before"]]
if __name__ == "__main__":
    gaps(*map(geopandas.read_parquet, sys.argv[1:])).to_csv(sys.stdout)
"""


def write_inputs(folder: Path, fires: int, zones: int) -> tuple[Path, Path]:
    """Fires of three 300-vertex perimeters, on ground the size of California tiled by 80-vertex zones."""
    random = np.random.default_rng(11)
    side = 6.5 * (zones / 26_000) ** 0.5
    ground = shapely.box(-122, 34, -122 + side, 34 + side)
    seeds = shapely.multipoints(random.uniform(0, side, (zones, 2)) + ground.bounds[:2])
    cells = shapely.intersection(shapely.get_parts(shapely.voronoi_polygons(seeds)), ground)
    cells = shapely.segmentize(cells, shapely.length(cells) / 77)
    # Real edges are not straight, and a straight one would flatter any method that simplifies.
    cells = shapely.transform(cells, lambda xy: xy + 4e-4 * np.sin(900 * xy[:, ::-1]))
    table = {"zone_id": [f"Z{number}" for number in range(zones)], "population": 1_500}
    geopandas.GeoDataFrame(table, geometry=cells, crs=4326).to_parquet(folder / "zones.parquet")

    angle = np.linspace(0, 2 * np.pi, 300, endpoint=False)
    rows = []
    for fire in range(fires):
        origin = random.uniform(0.1 * side, 0.9 * side, 2) + ground.bounds[:2]
        ring = np.exp(1j * (angle + fire)) * random.uniform(0.9, 1.1, 300) / (1 - 0.7 * np.cos(angle))
        for step in range(3):
            outline = origin + 0.003 * (step + 1) * np.column_stack([ring.real, ring.imag])
            rows.append(
                (f"F{fire}", pd.Timestamp(2019, 8, 1, 18 + 2 * step, tz="UTC"), shapely.Polygon(outline))
            )
    perimeters = geopandas.GeoDataFrame(rows, columns=["fire_id", "time", "geometry"], crs=4326)
    perimeters.to_parquet(folder / "fires.parquet")
    return folder / "fires.parquet", folder / "zones.parquet"


def timings(scratch: Path) -> Iterator[Timing]:
    (script := scratch / "plain_threat.py").write_text(PLAIN)
    plain: dict = {"__name__": "plain"}
    exec(PLAIN, plain)
    theirs = 0.0
    for name, (fires, zones) in SIZES.items():
        (folder := scratch / f"threat {name}").mkdir()
        files = write_inputs(folder, fires, zones)
        size = f"{name}: {fires:,} fires, {zones:,} zones"
        tables = read_perimeters(files[0]), read_zones(files[1])
        frames = [geopandas.read_parquet(file) for file in files]
        ours = time_call(partial(threat, *tables), 1)
        if name == "ten times":  # the baseline would take minutes, so it is scaled up from the usual size
            yield Timing(
                "Threat to zones", "import", size, ours, f"{BASELINE}, scaled from usual", 10 * theirs
            )
            continue
        theirs = time_call(partial(plain["gaps"], *frames), 1)
        yield Timing("Threat to zones", "import", size, ours, BASELINE, theirs)
        seconds, peak_mb = time_command("threat", files[0], "--zones", files[1])
        yield Timing(
            "Threat to zones", "command", size, seconds, BASELINE, time_python(script, *files)[0], peak_mb
        )
    yield from _national_timings(scratch)
    yield from _page_timings(scratch, *sorted((scratch / "threat usual").iterdir()))


def write_feed(folder: Path, fires: int = 800) -> tuple[Path, Path]:
    """A busy day's national feed, with a quarter of it on the zoned ground, and a day of heat at a tenth."""
    random, now = np.random.default_rng(12), pd.Timestamp("2026-08-20T22:00Z")
    places = towns().query("country == 'US' and -125 < longitude < -67").sample(fires, random_state=12)
    places = places[["longitude", "latitude"]].to_numpy() + random.normal(0, 0.08, (fires, 2))
    places[: fires // 4] = random.uniform([-121.5, 34.5], [-116, 40], (fires // 4, 2))
    feed = pd.DataFrame(places, columns=["longitude", "latitude"]).assign(
        fire_id=[f"R{number}" for number in range(fires)],
        discovered_at=now - pd.to_timedelta(random.integers(1, 72, fires), "h"),
        as_of=now,
        acres=random.lognormal(0, 3, fires).clip(0.1, 50_000).round(1),
    )
    scans = pd.DataFrame({"time": pd.date_range(end=now - pd.Timedelta(minutes=5), periods=288, freq="5min")})
    hot = feed.nlargest(fires // 10, "acres").merge(scans, how="cross").query("time >= discovered_at")
    hot = hot[["time", "latitude", "longitude"]].assign(satellite="G18", tier="good", frp_mw=300, temp_k=600)
    hot[["latitude", "longitude"]] += 0.02 * random.integers(-1, 2, (len(hot), 2))
    feed.to_csv(folder / "feed.csv", index=False)
    hot.to_parquet(folder / "heat.parquet")
    return folder / "feed.csv", folder / "heat.parquet"


def _national_timings(scratch: Path) -> Iterator[Timing]:
    """From tables in memory to the whole table of chances: scoring, heat, zones, towns and both models."""
    (folder := scratch / "threat national").mkdir()
    (mapped_file, zones_file), (feed_file, heat_file) = write_inputs(folder, 100, 26_000), write_feed(folder)
    fires, heat, model = read_fires(feed_file), read_heat(heat_file), load_model()
    now, zones = fires["as_of"].max(), read_zones(zones_file)
    perimeters = read_perimeters(mapped_file)
    perimeters["time"] += now - perimeters["time"].max()
    every_town = town_zones(np.array([shapely.box(-180, 15, -60, 72)]))
    every_zone = pd.concat([zones, every_town], ignore_index=True)

    def ours() -> pd.DataFrame:
        situation = Situation(perimeters, "", now, reports=fires, zones=every_zone, heat=replace(heat))
        forecaster = ThreatForecaster(with_file(situation, Watch(), model, now), None)
        return threat_table(forecaster.whole_survey(now)[0])

    plain: dict = {"__name__": "plain"}
    exec(PLAIN, plain)
    shapes = geopandas.GeoDataFrame(every_zone[["zone_id", "geometry"]], crs=4326)
    points = geopandas.GeoSeries.from_xy(fires["longitude"], fires["latitude"], crs=4326)
    mapped = geopandas.read_parquet(mapped_file)

    def theirs() -> None:
        targets = shapes.to_crs(5070)
        plain["gaps"](mapped, targets, 5070)
        pairs = points.to_crs(5070).to_frame("geometry").sjoin(targets, predicate="dwithin", distance=50_000)
        pairs.distance(targets.geometry.iloc[pairs["index_right"]], align=False)

    size = f"{len(fires)} reports and 100 mapped fires, 26,000 zones and {len(every_town):,} towns"
    seconds = time_call(ours, 1)
    yield Timing("Threat of every fire", "import", size, seconds, BASELINE, time_call(theirs, 1))

    assessed = assess_fires(fires, model, now, heat=heat)
    yield Timing(
        "Whom the board's fires threaten",
        "import",
        f"{assessed['is_new'].sum()} new fires",
        time_call(partial(whom_threatened, assessed, model, heat), 3),
        "scoring the same board",
        time_call(partial(assess_fires, fires, model, now, heat=heat), 3),
    )


def _page_timings(scratch: Path, fires: Path, zones: Path) -> Iterator[Timing]:
    size = "usual: 100 fires, 26,000 zones"
    with running_dashboard(scratch / "threat home") as address, chromium() as browser:
        page = browser.new_page(viewport=SCREEN)
        page.set_default_timeout(120_000)
        page.goto(f"{address}/Threat?fires=exercise")
        page.get_by_role("button", name="Perimeters and zones").click()
        inputs = page.locator("[data-testid=stPopoverBody] input[type=file]")
        inputs.nth(1).set_input_files(zones)
        page.get_by_text("perimeters; zones.parquet").wait_for()
        start = time.perf_counter()
        inputs.nth(0).set_input_files(fires)
        page.locator(".threat-answer", has_text="2019").wait_for()
        yield Timing("Threat page, from upload to answer", "page", size, time.perf_counter() - start)
        page.keyboard.press("Escape")
        page.wait_for_timeout(3_000)
        # With no graphics card, most of the wait is the processor painting the map.
        for job in ("change of horizon", "change of horizon, map built but not painted"):
            spans = [page.evaluate(_CHANGE_HORIZON, hours) for hours in (12, 48, 72, 24, 48, 12, 72)]
            yield Timing(f"Threat page, {job}", "page", size, median(spans))
            page.add_style_tag(content="#deckgl-overlay { display: none }")


# From the click to the frame after the one in which the new choice shows. The map is sent before it.
_CHANGE_HORIZON = """async (hours) => {
  const frame = () => new Promise(requestAnimationFrame);
  await new Promise((resolve) => setTimeout(resolve, 700));
  const start = performance.now();
  document.querySelector(`.st-key-threat_${hours}h button`).click();
  while (!document.querySelector(`.st-key-threat_${hours}h button[kind=primary]`)) await frame();
  await frame();
  return (performance.now() - start) / 1000;
}"""
