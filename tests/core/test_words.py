import pytest

from core.words import listed


@pytest.mark.parametrize(
    ("names", "options", "said"),
    [
        ([], {}, ""),
        (["Elk"], {}, "Elk"),
        (["Elk", "Elk"], {}, "Elk and Elk"),
        (["Elk", "Oak", "Ash", "Fir"], {}, "Elk, Oak, Ash and 1 more"),
        (["Elk", "Oak", "Ash", "Fir"], {"most": None}, "Elk, Oak, Ash and Fir"),
        (["Chico, CA", "Paradise, CA"], {"more": 1200}, "Chico, CA; Paradise, CA and 1,200 more"),
    ],
)
def test_names_are_listed_as_they_are_spoken(names, options, said):
    assert listed(names, **options) == said
