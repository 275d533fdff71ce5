"""The Hughes Fire, which the national list had at a tenth of an acre for hours after it was mapped."""

import gzip
import json

import pandas as pd
from playwright.sync_api import expect

from tests.support.dashboard import running_dashboard
from tests.support.feeds import LAYERS, feed_server, layer, reports_at
from tests.support.weather import weather_services

EVENING = pd.Timestamp("2025-01-23T02:17Z")
SAVED = {
    "/perimeters": "wfigs_perimeters_current_2025-01-23T0216Z.json.gz",
    "/firis": "firis_perimeters_rewritten_2025-01-23T0201Z.json.gz",
}


def test_hughes_is_large_on_the_board_by_its_perimeter_alone(shared, page, tmp_path):
    with feed_server() as server, weather_services() as weather:
        server.serve_fires(reports_at(shared, EVENING))
        server.routes |= {f"/{name}": layer([]) for name in LAYERS}
        for path, name in SAVED.items():
            saved = json.loads(gzip.decompress((shared / "feeds" / name).read_bytes()))
            server.routes[path] = layer(saved["features"])
        settings = server.settings(**{name: f"/{name}" for name in LAYERS}) | weather.settings
        with running_dashboard(tmp_path, clock=EVENING, **settings) as address:
            page.goto(f"{address}/?fires=live&area=county:CA:Los Angeles")
            hughes = page.locator('[data-section="large"] .row').filter(has_text="HUGHES")
            expect(hughes).to_contain_text("9,271 ac")
            expect(hughes).to_contain_text("mapped 17:56")
            expect(hughes).not_to_contain_text("Just grew large")  # the launch is no news
            expect(page.locator('[data-section="ranked"]')).not_to_contain_text("Initial attack only")
