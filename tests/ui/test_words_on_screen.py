import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BRITISH = (
    r"(cent|(kilo)?met|lit)res?|(col|neighb|behavi|fav|vap|hon)our\w*|learnt|spelt|licence|grey|whilst|ageing"
    r"|(label|model|travel|cancel)l(ed|ing)|(summar|recogn|organ|normal|priorit|minim|optim)is(e[ds]?|ing|ation)"
)
RETIRED = r"slots?|first response|(the|its|reinforcement) bar|caught|escalations? (is )?met"
UNWANTED = re.compile(rf"(?<![\w-])({BRITISH}|{RETIRED})(?![\w=-])", re.IGNORECASE)
OTHERS_WORDS = ROOT / "core/sources/columns/spellings.py"  # headers as files spell them


def words_of(path):
    """A template's text, or the strings of a module that are neither docstrings, nor names, nor queries."""
    source = path.read_text("utf-8")
    if path.suffix == ".html":
        return [re.sub(r"(?s){{.*?}}|{%.*?%}|<style.*?</style>|<[^>]*>", " ", source)]
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    strings = [node.value for node in nodes if isinstance(node, ast.Constant) and node not in docstrings]
    return [
        text for text in strings if isinstance(text, str) and not re.fullmatch(r"[a-z_:]+|SELECT.*", text)
    ]


@pytest.mark.parametrize("text", ["3 slots free", "Slots", "The centre", "First response only", "It learnt"])
def test_the_check_can_fail(text, tmp_path):
    (page := tmp_path / "page.py").write_text(f"say({text!r}, row['slot'])")
    assert [found for found in words_of(page) if UNWANTED.search(found)] == [text]


def test_no_british_spelling_or_retired_word_reaches_a_screen():
    paths = [path for folder in ("core", "ui", "pages") for path in (ROOT / folder).rglob("*")]
    found = [
        f"{path.relative_to(ROOT)}: {word[0]}"
        for path in [ROOT / "app.py", *paths]
        if path.suffix in (".py", ".html") and path != OTHERS_WORDS
        for text in words_of(path)
        for word in UNWANTED.finditer(text)
    ]
    assert not found, "\n".join(found)


def test_no_page_names_a_setting_or_an_option():
    paths = [path for folder in ("ui", "pages") for path in (ROOT / folder).rglob("*.py")]
    named = re.compile(r"SECOND_ENGINE_|(?<![\w(-])--[a-z][a-z-]*+(?!:)")  # and no CSS variable
    assert not [text for path in paths for text in words_of(path) if named.search(text)]
