import pandas as pd
import pytest

from core.decisions.analysis.held_out import heat_shares, heat_table, threat_table
from core.decisions.analysis.reliability import Verdict
from core.ignitions.model import DEFAULT_MODEL, read_card
from core.zones.model import load_threat_model
from core.zones.unmapped_model import load_unmapped_model


def test_expected_counts_agree_with_the_sums_that_training_wrote():
    heat = read_card(DEFAULT_MODEL)["heat"]
    table = heat_table(heat).set_index(["group", "chances"])
    for group, own in heat["by_state"].items():
        assert table.loc[(group, "with_heat"), "expected"] == pytest.approx(own["expected"], abs=0.06)
    assert table.loc[("hot", "without_heat"), "verdict"] == Verdict.LOW
    assert ("no_scan", "without_heat") not in table.index


def test_a_groups_shares_are_of_its_own_fires():
    counts = {"group": "no_scan", "chances": "with_heat", "fires": 10, "escalations": 5, "expected": 2.0}
    shares = heat_shares(pd.DataFrame([counts])).set_index("series")
    assert shares["share"].to_dict() == {"with_heat": 0.2, "observed": 0.5}
    assert shares.loc["observed", ["low", "high"]].tolist() == pytest.approx([0.2366, 0.7634], abs=1e-4)


def test_each_kind_of_threat_forecast_is_judged_and_a_low_one_is_called_low():
    table = threat_table(load_threat_model().card, load_unmapped_model().card)
    assert set(table["basis"]) == {"perimeter", "heat", "report"}
    is_low = (table["low"] > table["stated"]) & (table["observed"] > 1.1 * table["stated"])
    assert is_low.any()
    assert (table["verdict"] == Verdict.LOW).tolist() == is_low.tolist()
