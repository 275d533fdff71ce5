"""Uses an installed `second-engine` from an empty folder: `python -m tests.support.installed COMMAND`."""

import csv
import io
import os
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import geopandas
import shapely
from playwright.sync_api import expect

from tests.support.dashboard import ROOT, SCREEN, chromium, free_port, wait_for_port

TEMPLATE = ROOT / "data/fires_template.csv"
PAGES = {
    "": "engines free",
    "Places": "Name the places",
    "Case?area=county:CO:Mesa": "reinforced",
    "Threat": "zones",
    "Budget": "escalations",
    "Cost": "dispatches",
    "Reliability": "Brier skill",
    "Evidence": "average precision",
    "Shift": "Handoff",
}


def check_maps_and_extras(command, folder, elsewhere):
    """A shapefile needs no extra. What does is refused by the extra's name."""

    def run(*words):
        return subprocess.run([command, *words], capture_output=True, text=True, **elsewhere)

    ground = [shapely.box(-121.5, 39.6, -121.4, 39.7)]
    zones = geopandas.GeoDataFrame({"zone_id": ["Ridge-1"]}, geometry=ground, crs=4326)
    zones.to_file(Path(folder, "zones.shp"))
    zones.to_file(Path(folder, "zones.gdb"), driver="OpenFileGDB")
    threat = ("threat", "--fires", TEMPLATE, "--zones")
    assert "Ridge-1" in run(*threat, "zones.shp").stdout
    refusals = {
        "geodatabase": run(*threat, "zones.gdb"),
        "tuning": run("study", TEMPLATE, "--output", "study"),
    }
    for extra, refused in refusals.items():
        assert (refused.returncode, f"second-engine[{extra}]" in refused.stderr) == (2, True), refused.stderr


def check(command, folder):
    elsewhere = {
        "cwd": folder,
        "env": os.environ | {"SECOND_ENGINE_OFFLINE": "1", "SECOND_ENGINE_HOME": folder},
    }
    ranked = subprocess.check_output([command, "rank", TEMPLATE, "--slots", "1"], text=True, **elsewhere)
    best = next(csv.DictReader(io.StringIO(ranked)))
    assert best["slot"] == "1"
    assert 0 < float(best["probability"]) < 1

    check_maps_and_extras(command, folder, elsewhere)

    port = free_port()
    with subprocess.Popen([command, "--port", str(port)], **elsewhere) as server, chromium() as browser:
        try:
            wait_for_port(port, server)
            page = browser.new_page(viewport=SCREEN)
            for name, words in PAGES.items():
                page.goto(f"http://localhost:{port}/{name}")
                expect(page.get_by_text(words).filter(visible=True).first).to_be_visible(timeout=60_000)
                expect(page.get_by_test_id("stException")).to_have_count(0)
            page.goto(f"http://localhost:{port}/Evidence")
            page.get_by_role("radio", name="Train").click(timeout=60_000)
            expect(page.get_by_text("second-engine[tuning]")).to_be_visible(timeout=60_000)
        finally:
            server.terminate()


if __name__ == "__main__":
    with TemporaryDirectory() as empty:
        check(sys.argv[1], empty)
    print("The installed command ranks a file, names a missing extra and serves every page.")
