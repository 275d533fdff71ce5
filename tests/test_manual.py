"""The manual, `--help` and the code agree on pages, settings, commands and Python names."""

import pkgutil
import re
import shlex
from urllib.parse import unquote

import pytest

from core.cli.main import COMMANDS, build_parser, main
from core.settings import ROOT
from core.sources.feeds.stations import FireStations
from core.watch.feeds import FEEDS

INTERNAL_SETTINGS = {"LAUNCHER_PID", "OWN_PROCESS"}  # one of our processes sets them for another
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
MANUAL = [page for page in PAGES if page.name != "CHANGELOG.md"]  # which may name what is gone

_FENCED = re.compile(r"^```(\w*)\n(.*?)^```", re.S | re.M)
_LINK = re.compile(r"""\]\(([^)\s]+)|\b(?:src|srcset|href)="([^"]+)"|^\[[^\]]+\]: (\S+)""", re.M)
_SETTING = re.compile(r"SECOND_ENGINE_([A-Z][A-Z_]*)")


def read(path):
    return path.read_text(encoding="utf-8")


def prose(page):
    return _FENCED.sub("", read(page))


def sources(*folders):
    found = (path for folder in folders for path in (ROOT / folder).rglob("*"))
    return [ROOT / "app.py", *(path for path in found if path.suffix in (".py", ".txt", ".html", ".js"))]


def anchors(page):
    """As GitHub makes them from headings."""
    headings = re.findall(r"^#+ (.+)", prose(page), re.M)
    slugs = [re.sub(r"[^\w\- ]", "", heading.strip().lower()).replace(" ", "-") for heading in headings]
    return {f"{slug}-{n}" if (n := slugs[:at].count(slug)) else slug for at, slug in enumerate(slugs)}


def resolves(link, start):
    name, _, anchor = unquote(link).partition("#")
    target = start.parent / name if name else start
    return target.exists() and (not anchor or anchor in anchors(target))


def settings_in_code():
    code = "\n".join(read(path) for path in sources("core", "ui", "pages") if path.suffix == ".py")
    by_short_name = re.findall(r'\b_(?:setting|addresses|minutes)\("([A-Z_]+)"', code)
    feeds = [
        *re.findall(r'\b(?:feed_url|_service)\("(\w+)"', code),
        *(f.name for f in (*FEEDS, FireStations)),
    ]
    names = {*_SETTING.findall(code), *by_short_name, *(f"{feed.upper()}_URL" for feed in feeds)}
    return names - INTERNAL_SETTINGS


def settings_in_tables():
    """The first column of each table that is headed Setting, or Feed for an address."""
    tables = re.findall(r"^\| (Setting|Feed) \|.*\n((?:\|.*\n)+)", "\n".join(map(prose, MANUAL)), re.M)
    return {
        name + "_URL" * (heading == "Feed")
        for heading, rows in tables
        for row in rows.splitlines()
        for name in re.findall(r"`([A-Z_]+)`", row.split("|")[1])
    }


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_picture_and_anchor_resolves(page):
    links = ["".join(groups) for groups in _LINK.findall(prose(page))]
    assert [link for link in links if not re.match(r"\w+:", link) and not resolves(link, page)] == []


def test_every_page_that_the_source_names_exists():
    named = {
        (str(path.relative_to(ROOT)), link)
        for path in sources("core", "ui", "pages", "research", "benchmarks", "tests")
        for link in re.findall(r"(?<![\w/])docs/[\w/-]+\.\w+(?:#[\w-]+)?", read(path))
    }
    assert named
    assert sorted((path, link) for path, link in named if not resolves(link, ROOT / "README.md")) == []


def test_the_manual_lists_the_settings_that_the_code_reads_and_no_other():
    known = settings_in_code()
    assert settings_in_tables() == known
    mentioned = "\n".join(map(read, [*MANUAL, *ROOT.glob("core/cli/help/*.txt")]))
    assert set(_SETTING.findall(mentioned)) <= known


def test_every_command_that_the_manual_prints_is_one_that_parses():
    blocks = [block for page in MANUAL for kind, block in _FENCED.findall(read(page)) if kind == "sh"]
    lines = re.findall(r"^second-engine\b([^>\n]*)", "\n".join(blocks).replace("\\\n", ""), re.M)
    assert lines
    for words in (shlex.split(line, comments=True) for line in lines):
        build_parser(words[0] if words else None).parse_args(words)


def test_every_python_name_in_the_manual_exists():
    section = read(ROOT / "docs/commands.md").split("## Python")[1].split("\n## ")[0]
    names = set(re.findall(r"`(\w+(?:\.\w+)+)`", section)) - {"second_engine.core"}
    assert names
    for name in names:
        pkgutil.resolve_name(f"core.{name}")


@pytest.mark.parametrize("command", COMMANDS)
def test_each_command_is_in_the_manual_and_its_help_gives_the_detail(command, capsys):
    assert re.search(rf"`{command}[ `]", read(ROOT / "docs/commands.md"))
    with pytest.raises(SystemExit, match="0"):
        main([command, "--help"])
    details = read(ROOT / f"core/cli/help/{command}.txt").strip()
    assert details and details in capsys.readouterr().out
