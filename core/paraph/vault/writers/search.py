"""Search as you type. Names are sealed in the database, so the index lives in memory and only while signed in."""

import re
import sqlite3
import threading
import unicodedata
import weakref
from collections.abc import Iterable

from paraph.vault.records import Action, Writer
from paraph.vault.storage.transaction import Transaction
from paraph.vault.writers.stored import StoredWriter, all_writers, changed_since, read_writers

CHANGES = (Action.ENROL, Action.EDIT_WRITER, Action.ERASE)
WORD = re.compile(r"[^\W_]+")
UNDECOMPOSED = str.maketrans("ıłøđ", "ilod")  # letters whose mark Unicode does not separate
MOST_WORDS = 10


class SearchIndex:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._index: sqlite3.Connection | None = None
        self._entry = 0

    def search(self, tx: Transaction, text: str, limit: int) -> list[int]:
        """Writers who have a word that starts with each word of the text, newest first."""
        words = _words(text)[:MOST_WORDS]
        apart, joined = " ".join(f'"{word}"*' for word in words), "".join(words)
        with self._lock:
            index = self._refreshed(tx)
            if not words:
                return []
            query = "SELECT rowid FROM writers WHERE writers MATCH ? ORDER BY rowid DESC LIMIT ?"
            match = f'({apart}) OR "{joined}"*' if len(words) > 1 else apart
            return [id_ for (id_,) in index.execute(query, (match, limit))]

    def _refreshed(self, tx: Transaction) -> sqlite3.Connection:
        if self._index is None:
            index = sqlite3.connect(":memory:", check_same_thread=False)
            weakref.finalize(self, index.close)
            index.execute("PRAGMA temp_store = MEMORY")
            index.execute("CREATE VIRTUAL TABLE writers USING fts5(words, detail=none, prefix='1 2 3 4 5 6 7 8')")
            _add(index, all_writers(tx))
            self._index, self._entry = index, tx.state.entries
        elif tx.state.entries > self._entry:
            changed = changed_since(tx, self._entry, CHANGES)
            self._index.executemany("DELETE FROM writers WHERE rowid = ?", [(id_,) for id_ in changed])
            _add(self._index, read_writers(tx, changed).values())
            self._entry = tx.state.entries
        return self._index


def _add(index: sqlite3.Connection, stored_writers: Iterable[StoredWriter]) -> None:
    with index:
        rows = ((stored.id, _terms(stored.writer)) for stored in stored_writers)
        index.executemany("INSERT INTO writers (rowid, words) VALUES (?, ?)", rows)


def _terms(writer: Writer) -> str:
    """Words apart and run together, so that "obrien" finds O'Brien, and numbers also without leading zeros."""
    terms: set[str] = set()
    for text in (writer.number, *writer.accounts, *writer.name.split()):
        words = _words(text)
        terms.update(words, ["".join(words)], (word.lstrip("0") for word in words))
    return " ".join(terms)


def _words(text: str) -> list[str]:
    if not text.isascii():
        text = "".join(c for c in unicodedata.normalize("NFKD", text) if unicodedata.category(c)[0] != "M")
    return WORD.findall(text.casefold().translate(UNDECOMPOSED))
