"""Any number of files against one writer's references. The engine is loaded only once a query has been read."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, cast

from paraph.engines.preparation import Prepared, Preparer
from paraph.errors import FileError
from paraph.parallel import FEWEST_ITEMS, parallel_map
from paraph.reading.files import read_signature
from paraph.signatures import Kind, Signature
from paraph.verdicts.verdict import Policy, Verdict

if TYPE_CHECKING:
    from paraph.engines.template import Template
    from paraph.verdicts.verifier import Verifier


class Comparison:
    """`on_duplicate` is told the name of each reference that is left out as a copy of another."""

    def __init__(
        self, references: Sequence[Signature], engine: str, device: str | None, on_duplicate: Callable[[str], None]
    ) -> None:
        self._references, self._engine, self._device, self._on_duplicate = references, engine, device, on_duplicate
        self._templates: dict[Kind, Template] = {}

    def verify_files(self, files: Sequence[Path], policy: Policy) -> Iterator[Verdict | FileError]:
        """In order. A bad query gives its error, but bad references raise theirs."""
        preparer = self._preparer() if len(files) >= FEWEST_ITEMS else Preparer()
        for kind, run in groupby(parallel_map(partial(_read, preparer), files), self._engine_kind):
            if kind is None:
                yield from cast(Iterator[FileError], run)
            else:
                yield from self._verify(kind, cast(Iterator[Prepared], run), policy)

    @cached_property
    def _verifier(self) -> "Verifier":
        from paraph.verdicts.verifier import Verifier

        return Verifier(self._engine, self._device)

    def _preparer(self) -> Preparer:
        from paraph.verdicts.batches import scan_preparer

        return scan_preparer(self._verifier)

    def _engine_kind(self, query: Prepared | FileError) -> Kind | None:
        if isinstance(query, FileError):
            return None
        from paraph.verdicts.verifier import engine_kind

        return engine_kind([*self._references, query.signature])

    def _verify(self, kind: Kind, queries: Iterator[Prepared], policy: Policy) -> Iterator[Verdict | FileError]:
        from paraph.verdicts.batches import verify_each

        if kind not in self._templates:
            self._templates[kind] = self._verifier.build_template(self._references, kind)
            for name in self._templates[kind].duplicates:
                self._on_duplicate(name)
        return verify_each(self._verifier, self._templates[kind], queries, policy)


def _read(preparer: Preparer, file: Path) -> Prepared | FileError:
    try:
        return preparer(read_signature(file))
    except FileError as error:
        return error
