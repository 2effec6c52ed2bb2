"""Every page, heading and file that the manual or the source points to exists."""

import re
from pathlib import Path

import pytest

from support.processes import ROOT

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"), ROOT / "benchmarks/README.md"]
SOURCE_FOLDERS = ("addons", "benchmarks", "deploy", "launcher", "python", "scripts", "tools")
TOP_FOLDERS = (*SOURCE_FOLDERS, "examples", "rules", "scenes", "templates", "tests")
NOT_IN_A_CLONE = (
    "addons/python/bin",  # Built by set-up.
    "addons/constrictor_launcher",  # Only in a project that `new` has made.
    "addons/constrictor_kit/python",  # Likewise, or in the add-on.
    "scenes/maps/quarry.tscn",  # The reader's own map.
    *("python/search_paths", "python/exit_on_error_when_headless"),  # Project settings.
)


def prose(page: Path) -> str:
    return re.sub(r"(?s)```.*?```", "", page.read_text("utf-8"))


def anchors(page: Path) -> set[str]:
    headings = re.findall(r"(?m)^#+ (.+)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leads_somewhere(link: str, page: Path) -> bool:
    path, _, anchor = link.partition("#")
    target = page.parent / path if path else page
    return target.exists() and (not anchor or anchor in anchors(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.relative_to(ROOT).as_posix())
def test_a_page_s_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https:)([^)]+)\)", prose(page))
    assert [link for link in links if not leads_somewhere(link, page)] == []


def test_the_paths_that_the_manual_names_exist():
    """A path with capitals, such as `scenes/weapons/NAME.tscn`, is a pattern."""
    path = rf"`((?:{'|'.join(TOP_FOLDERS)})/[a-z0-9_./-]*)`"
    manual = [page for page in PAGES if page.name != "CHANGELOG.md"]  # That names old paths too.
    names = {name for page in manual for name in re.findall(path, prose(page))}
    assert len(names) > 50
    missing = {name for name in names if not (ROOT / name).exists()}
    assert {name for name in missing if not name.startswith(NOT_IN_A_CLONE)} == set()


def test_the_pages_that_the_source_names_exist():
    files = [
        path
        for folder in SOURCE_FOLDERS
        for path in (ROOT / folder).rglob("*.*")
        if path.suffix in (".py", ".c", ".h", ".gd", ".service")
        and "bin" not in path.relative_to(ROOT).parts
    ]
    page = r"\bdocs/[\w-]+\.md(?:#[\w-]+)?"
    links = {link for path in files for link in re.findall(page, path.read_text("utf-8"))}
    assert links
    assert [link for link in links if not leads_somewhere(link, ROOT / "README.md")] == []


def test_the_readme_lists_every_page():
    readme = prose(ROOT / "README.md")
    assert [page.name for page in ROOT.glob("docs/*.md") if f"docs/{page.name}" not in readme] == []
