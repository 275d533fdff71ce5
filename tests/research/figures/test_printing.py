import math

import pytest

from research.figures.__main__ import main
from research.verify import Part


def recompute(data):
    return {"a.fires": 1_234_567.0, "a.skill": float((data / "skill").read_text()), "a.low": math.nan}


PARTS = {"a": Part(("a.",), recompute, lambda: {"a.skill": 0.25}), "b": Part(("b.",), recompute)}


def test_without_records_it_prints_the_saved_figures(capsys):
    main(["a"], PARTS)
    assert capsys.readouterr().out == "figure,value\na.skill,0.25\n"


def test_with_records_it_prints_every_recomputed_figure(capsys, tmp_path):
    (tmp_path / "skill").write_text("0.123456789")
    main(["a", "--data", str(tmp_path)], PARTS)
    assert capsys.readouterr().out.split() == [
        "figure,value",
        "a.fires,1234567",
        "a.skill,0.123457",
        "a.low,nan",
    ]


@pytest.mark.parametrize(
    ("words", "said"),
    [(["b"], "--data"), (["a", "--data", "absent"], "not a folder"), (["a", "--data", "."], "skill")],
)
def test_missing_records_are_named(capsys, monkeypatch, tmp_path, words, said):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(SystemExit, match="2"):
        main(words, PARTS)
    assert said in capsys.readouterr().err.splitlines()[-1]
