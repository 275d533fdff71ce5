from types import SimpleNamespace

import pandas as pd

from ui.analyst.case_words import cost_sentence, shortfall
from ui.analyst.number_words import signed


def test_a_gain_that_reads_as_zero_is_given_no_price():
    cost = {"yearly_cost": 9e5, "engine_cost": 4.5e5, "cost_per_gain_low": 5.7e5, "cost_per_gain_high": 1e9}
    tiny, small = (cost | {"gain": gain, "gain_low": 0, "cost_per_gain": 9e5 / gain} for gain in (0.02, 0.3))
    assert "for each" not in cost_sentence(tiny)
    assert "About $3,000,000 for each" in cost_sentence(small)


def test_a_lead_that_rounds_to_nothing_has_no_sign():
    assert [signed(-0.3), signed(0.04, 1), signed(-0.3, 1), signed(1204.2)] == ["0", "0", "-0.3", "+1,204"]


def test_a_case_says_when_the_threshold_and_not_the_fleet_is_what_falls_short():
    usual = pd.DataFrame({"within_reach": [0, 1.6, 4, 4], "over_threshold": [0, 0, 1, 3]})
    case = SimpleNamespace(usual=usual, terms=SimpleNamespace(threshold=0.066))
    said = [shortfall(case, added).partition(" of those")[0] for added in usual.index]
    assert said == ["", "None", "Under half", ""]
