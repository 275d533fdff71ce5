import pytest

from core.errors import UserError
from core.shift.book import Desk, real_book
from core.shift.table import entries_since
from core.shift.zone_keeping import keep_for_every_desk, remove_for_every_desk
from core.sources.zones import read_zones
from core.zones.kept import kept_zones
from tests.support.maps import disc, feature, write_features
from ui.shift.words import action_words

DAY, NIGHT = Desk("Day", "all"), Desk("Night", "all")


@pytest.fixture
def zones(tmp_path, home):
    return lambda name: read_zones(write_features(tmp_path / name, feature(disc(), zone_id="A")))


def test_the_log_says_who_kept_replaced_and_removed_the_zones(zones):
    keep_for_every_desk(DAY, zones("old.json"))
    keep_for_every_desk(NIGHT, zones("new.json"))
    remove_for_every_desk(DAY)
    assert [(entry.operator, action_words(entry)) for entry in entries_since(real_book())] == [
        ("Day", "Kept 1 zone of old.json for every desk"),
        ("Night", "Kept 1 zone of new.json for every desk, in place of old.json"),
        ("Day", "Removed the kept zones, new.json"),
    ]
    assert (kept_zones(), real_book().last_undoable(DAY)) == (None, [])


def test_the_zones_and_the_log_change_together_or_not_at_all(zones, home):
    home.mkdir()
    (home / "zones").touch()
    with pytest.raises(UserError, match="not kept"):
        keep_for_every_desk(DAY, zones("old.json"))
    assert entries_since(real_book()) == []
    (home / "zones").unlink()
    keep_for_every_desk(DAY, zones("old.json"))
    real_book().path.write_bytes(b"damaged" * 1000)
    with pytest.raises(UserError, match="damaged"):
        keep_for_every_desk(NIGHT, zones("new.json"))
    assert kept_zones().source == "old.json"
