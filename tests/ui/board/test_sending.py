import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pydeck as pdk
import pytest
import time_machine

from core.errors import UserError
from core.ignitions.model import load_model
from core.shift.book import Desk, real_book
from core.shift.last_size import sized_at
from core.watch.board import BoardChoices, build_board
from core.watch.listing import file_listing
from tests.support.shift import fires, hours
from tests.support.units import at, roster
from tests.support.waiting import eventually
from ui.board import acting, rows, sections, sending
from ui.board.headline import headline
from ui.board.map import _unit_layers
from ui.maps.labels import Labels

DAY, NIGHT = Desk("Day", "all"), Desk("Night", "all")


def board_of(acres, **places):
    now = pd.Timestamp.now("UTC").floor("min")
    where = pd.DataFrame(map(at, places.values())).to_dict("list")
    listed = fires(*places, **where, acres=acres, discovered_at=now - hours(1), as_of=now)
    return build_board(file_listing(listed, "fires"), load_model(), BoardChoices(operator="Day"))


def test_a_send_that_another_desk_has_turned_into_a_drawdown_is_refused_with_the_warning(home):
    real_book().save_roster(DAY, roster(A=0, B=10))
    real_book().set_drawdown(DAY, 1)
    board = board_of(90.0, oak=-5, elm=20)
    send = sending.picker(board.fire("oak"), board)["choices"][0]
    assert (send["label"], send["warning"]) == ("Send A, 7 min", "")
    real_book().send(NIGHT, board.fire("elm"), unit="B")
    with pytest.raises(UserError, match="Leaves no engine free, below the drawdown level of 1"):
        acting._save(board, DAY, send["event"])
    assert [sent.unit for sent in real_book().state().sends] == ["B"]


def test_a_row_says_for_which_fire_its_closest_engine_is_held(home):
    real_book().save_roster(DAY, roster(A=0, B=25))
    board = board_of(90.0, oak=10, elm=-50)
    words = sending.proposal_words(board.fire("oak"), board)
    assert words == "A is closer (12 min), but is held for Elm Fire."


def test_a_size_is_dated_by_the_radio_and_never_by_a_list_that_only_repeats_it(home):
    board = board_of(40.0, oak=0)
    assert sized_at(board.fire("oak"), board.state) is None
    entry = real_book().correct_size(DAY, board.fire("oak"), 25)
    board = board_of(40.0, oak=0)
    assert sized_at(board.fire("oak"), board.state) == entry.at


def test_the_list_of_units_warns_of_the_drawdown_once(home):
    real_book().save_roster(DAY, roster(A=0, B=10))
    real_book().set_drawdown(DAY, 2)
    board = board_of(90.0, oak=-5)
    listed = sending.picker(board.fire("oak"), board)
    assert listed["warning"] == "Sending an engine leaves 1 engine free, below the drawdown level of 2."
    assert [(each["warning"], each["event"]["warned"]) for each in listed["choices"][:2]] == [
        ("", ["left 1"])
    ] * 2


def test_a_unit_on_its_way_says_when_it_is_due_and_then_that_it_is_late(home):
    real_book().save_roster(DAY, roster(A=0))
    sent = real_book().send(DAY, board_of(90.0, oak=10).fire("oak"), unit="A", eta_minutes=12)
    due = f"{(sent.at + pd.Timedelta(minutes=12)).tz_convert('US/Pacific'):%H:%M}"
    for later, words in ((0, "due"), (1, "was due")):
        with time_machine.travel((sent.at + hours(later)).timestamp() + 1):
            board = board_of(90.0, oak=10)
            assert sending.sent_lines(board.fire("oak"), board)[0]["text"] == f"A en route, {words} {due}"


def test_a_fire_under_the_threshold_does_not_come_to_need_an_engine_when_the_last_one_goes(home):
    real_book().set_slots(DAY, 0)
    chance = board_of(90.0, oak=0).fire("oak")["probability"]
    for threshold, is_needed in ((chance * 1.5, False), (chance * 0.9, True)):
        board = board_of(90.0, oak=0)
        board._bars[0] = replace(board.bar, probability=threshold, threshold=chance / 2, ladder=())
        assert ("needs an engine" in headline(board)) == is_needed
        assert (rows.full_row(board.fire("oak"), board)["advice"] == "Needs an engine") == is_needed
        assert ("would go to" in sections._cut(board)) == is_needed


def test_a_busy_unit_at_a_free_ones_station_is_not_drawn_as_free(home):
    real_book().save_roster(DAY, roster(A=0, B=(0, {"status": "out_of_service"})))
    view = pdk.ViewState(**at(0), zoom=8)
    layers = _unit_layers(board_of(90.0, oak=10), Labels(view, 300, 300))
    busy, free = (layer.data for layer in layers if layer.id.startswith("units"))
    assert [tag["text"] for tag in busy + free] == ["B", "A"]
    assert busy[0]["by"] != free[0]["by"]


def test_a_quick_second_decision_is_saved_after_a_slow_first_one(monkeypatch):
    first, second = ({"id": number, "do": "status", "refusal": ""} for number in (1, 2))
    state, saved = {"one": {"act": [first]}, "two": {"act": [first, second]}}, []
    monkeypatch.setattr(acting.st, "session_state", state)

    def act(_, event):
        time.sleep(0.3 * (event is first))
        saved.append(event)

    monkeypatch.setattr(acting, "_act", act)
    with ThreadPoolExecutor() as runs:
        runs.submit(acting.act_on, None, "one")
        eventually(lambda: state.get("answered"))
        acting.act_on(None, "two")
    assert saved == [first, second]


def test_a_fire_with_only_a_dozer_is_not_reinforced_and_its_engine_is_not_spare(home):
    real_book().save_roster(DAY, roster(A=0, B=5, D=(0, {"kind": "dozer"})))
    real_book().send(DAY, board_of(90.0, oak=10).fire("oak"), unit="D")
    assert sections._cut(board_of(90.0, oak=10)) == "1 engine to spare."
    for engine in "AB":
        real_book().set_status(DAY, engine, "out_of_service")
    board = board_of(90.0, oak=10)
    assert "Reinforced" not in rows.full_row(board.fire("oak"), board)["advice"]


def test_a_fire_with_only_a_dozer_can_be_passed_on_and_keeps_the_dozer(home):
    real_book().save_roster(DAY, roster(A=0, D=(0, {"kind": "dozer"})))
    real_book().send(DAY, board_of(90.0, oak=10).fire("oak"), unit="D")
    board = board_of(90.0, oak=10)
    (passing,) = [each for each in rows.full_row(board.fire("oak"), board)["actions"] if each["key"] == "p"]
    acting._save(board, DAY, passing["event"] | {"reason": "The dozer has it"})
    board = board_of(90.0, oak=10)
    assert rows.full_row(board.fire("oak"), board)["advice"].startswith("Passed")
    assert [sent.unit for sent in board.state.sends] == ["D"]
    assert "Reinforce" not in headline(board)

    real_book().send(DAY, board.fire("oak"), unit="A", holding=1)
    assert not real_book().state().passes
    with pytest.raises(UserError, match="already sent A"):
        real_book().pass_on(NIGHT, board.fire("oak"))
