import re
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from paraph.vault.storage import keys

ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Page:
    path: Path

    def examples(self, language):
        return [token.content for token in _tokens(self.path) if token.type == "fence" and token.info == language]

    @property
    def spans(self):
        return [token.content for token in _tokens(self.path) if token.type == "code_inline"]

    @property
    def links(self):
        return [token.attrs[key] for token in _tokens(self.path) for key in ("href", "src") if key in token.attrs]

    @staticmethod
    def anchors(path):
        """As GitHub makes them."""
        tokens = _tokens(path)
        headings = (tokens[index + 1].content for index, token in enumerate(tokens) if token.type == "heading_open")
        return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@cache
def _tokens(path):
    blocks = MarkdownIt().enable("table").parse(path.read_text("utf-8"))
    return [token for block in blocks for token in (block, *(block.children or ()))]


def pytest_generate_tests(metafunc):
    """`page` is each page of the manual in turn, and `python_page` each that has examples in Python."""
    patterns = ("README.md", "CHANGELOG.md", "docs/**/*.md", "models/**/README.md")
    pages = [Page(path) for pattern in patterns for path in sorted(ROOT.glob(pattern))]
    for name, chosen in (("page", pages), ("python_page", [page for page in pages if page.examples("python")])):
        if name in metafunc.fixturenames:
            metafunc.parametrize(name, chosen, ids=lambda page: page.path.relative_to(ROOT).as_posix())


@pytest.fixture
def readme():
    return Page(ROOT / "README.md")


@pytest.fixture
def _away_from_home(tmp_path, monkeypatch):
    """Apart from the user's data, and with quick passwords."""
    for name in ("VAULT", "CHECKPOINTS"):
        monkeypatch.delenv(f"PARAPH_{name}", raising=False)
    monkeypatch.setattr("platformdirs.user_data_path", lambda *_, **__: tmp_path / "user data")
    stretch = keys._stretch
    monkeypatch.setattr(keys, "_stretch", lambda text, salt, *_: stretch(text, salt, 32, 1))
