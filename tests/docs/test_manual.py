"""What the manual names must exist."""

import pkgutil
import re
import shlex
from contextlib import suppress
from pathlib import Path

import typer.main
from typer._click.exceptions import MissingParameter

from paraph.cli.app import app
from paraph.verdicts.reasons import Code

ROOT = Path(__file__).parents[2]
PARAPH = typer.main.get_command(app)
COMMAND = re.compile(r"(?:^paraph|-m paraph|^python run\.py(?! test| ARGUMENTS)) (.+)")
NAME = re.compile(r"(?<![\w/.-])paraph(?:_[a-z]+)?(?:\.\w+)+")
PATH = re.compile(r"(?<![\w/.-])(?:core|desktop|capture_app|models|benchmarks|tests|docs|\.ci)/[\w/.-]*")


def shell_lines(page):
    """In blocks, and in the text."""
    blocks = (block.replace("\\\n", " ") for block in page.examples("sh"))
    return [*(line for block in blocks for line in block.splitlines()), *page.spans]


def test_commands_parse(page):
    for match in filter(None, map(COMMAND.search, shell_lines(page))):
        name, *arguments = shlex.split(match[1], comments=True)
        assert name in PARAPH.commands, match.string
        with suppress(MissingParameter):  # a sentence may name a command without its arguments
            PARAPH.commands[name].make_context(name, arguments)


def test_links_lead_to_files_and_headings(page):
    broken = []
    for link in (link for link in page.links if "://" not in link):
        file, _, anchor = link.partition("#")
        target = page.path.parent / file if file else page.path
        if not target.exists() or (anchor and anchor not in page.anchors(target)):
            broken.append(link)
    assert not broken


def test_dotted_names_can_be_imported(page):
    for name in NAME.findall("\n".join(shell_lines(page))):
        pkgutil.resolve_name(name)


def test_paths_in_the_repository_exist(page):
    assert not [path for path in PATH.findall("\n".join(shell_lines(page))) if not (ROOT / path).exists()]


def test_the_readme_links_to_every_page(readme):
    assert set(ROOT.glob("docs/**/*.md")) <= {ROOT / link for link in readme.links}


def test_the_table_of_reasons_has_every_code_once():
    table = (ROOT / "docs/developer/results.md").read_text("utf-8").partition("| Code |")[2].partition("\n\n")[0]
    first_cells = " ".join(row.split("|")[1] for row in table.splitlines()[1:])
    assert sorted(re.findall("`(.+?)`", first_cells)) == sorted(Code)
