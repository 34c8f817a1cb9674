"""Search as you type. Names are sealed in the database, so the words of all writers are looked through in memory."""

import re
import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from paraph.vault.access.session import Session
from paraph.vault.records import Action, Writer
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.indexes import WriterIndex
from paraph.vault.writers.stored import read_writers

WORD = re.compile(r"[^\W_]+")
UNDECOMPOSED = str.maketrans("ıłøđ", "ilod")  # letters whose mark Unicode does not separate
MOST_WORDS = 10


class SearchIndex(WriterIndex):
    """A writer's value is their words, each after a space."""

    name, changes = "words", (Action.ENROL, Action.EDIT_WRITER, Action.ERASE)

    def search(self, session: Session, text: str, limit: int) -> list[int]:
        """Writers who have a word that starts with each word of the text, newest first."""
        words = _words(text)[:MOST_WORDS]
        with self.current(session):
            return list(islice(self._matches(words), limit)) if words else []

    def _matches(self, words: Sequence[str]) -> Iterator[int]:
        apart, joined = [f" {word}".encode() for word in words], f" {''.join(words)}".encode()

        def is_in(terms: bytes) -> bool:
            return apart[0] in terms and (joined in terms or all(word in terms for word in apart))

        for _, page in sorted(self.pages.items(), reverse=True):
            if is_in(page.data):
                yield from (writer for writer, terms in reversed(page.items()) if is_in(terms))

    def _values(self, tx: Transaction, writers: Sequence[int]) -> Mapping[int, bytes]:
        return {id_: _terms(stored.writer).encode() for id_, stored in read_writers(tx, writers).items()}


def _terms(writer: Writer) -> str:
    """Words apart and run together, so that "obrien" finds O'Brien, and numbers also without leading zeros."""
    terms: set[str] = set()
    for text in (writer.number, *writer.accounts, *writer.name.split()):
        words = _words(text)
        terms.update(words, ["".join(words)], (word.lstrip("0") for word in words))
    return "".join(f" {term}" for term in sorted(terms) if term)


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] != "M")
    return WORD.findall(text.casefold().translate(UNDECOMPOSED))
