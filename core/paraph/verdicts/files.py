"""Any number of files against one writer's references, with no vault. Of many files, workers do the whole job."""

import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache, partial
from pathlib import Path
from typing import TYPE_CHECKING

from paraph.engines.choice import engine_kind
from paraph.engines.preparation import Prepared
from paraph.errors import FileError
from paraph.parallel import RUNS_AHEAD, Workers
from paraph.reading.files import read_bytes, read_signature
from paraph.reading.signature_file import SignatureFile
from paraph.signatures import Kind
from paraph.verdicts.verdict import Policy, Verdict

if TYPE_CHECKING:
    from paraph.engines.template import Template

Results = tuple[list[Verdict | FileError], list[str]]  # and the references that were left out as copies


def verify_files(
    references: Sequence[Path],
    files: Sequence[Path],
    policy: Policy,
    engine: str,
    device: str | None,
    on_duplicate: Callable[[str], None],
) -> Iterator[Verdict | FileError]:
    """In order. A bad query gives its error, but bad references raise theirs.

    `on_duplicate` is told the name of each reference that is left out as a copy of another.
    """
    genuine = tuple(SignatureFile(os.fspath(path), read_bytes(path)) for path in references)
    request, told = _Request(genuine, policy, engine, device), set()
    with Workers(len(files)) as workers:
        job = partial(_in_a_worker, request) if workers.count else _Examiner(request)
        for results, duplicates in workers.map(job, workers.runs(files, len(files)), RUNS_AHEAD):
            for name in duplicates:
                if name not in told:
                    on_duplicate(name)
            told.update(duplicates)
            yield from results


@dataclass(frozen=True)
class _Request:
    references: tuple[SignatureFile, ...]
    policy: Policy
    engine: str
    device: str | None


class _Examiner:
    def __init__(self, request: _Request) -> None:
        self.references, self.policy = [file.decode() for file in request.references], request.policy
        from paraph.verdicts.verifier import Verifier  # brings torch, for which a bad reference need not wait

        self.verifier = Verifier(request.engine, request.device)
        self.templates: dict[Kind, Template] = {}

    def __call__(self, files: Sequence[Path]) -> Results:
        from paraph.verdicts.verifier import judge

        queries = list(map(_read, files))
        results: dict[Prepared, Verdict | FileError] = {}
        kinds = {one: engine_kind(*self.references, one.signature) for one in queries if isinstance(one, Prepared)}
        for kind in dict.fromkeys(kinds.values()):
            if kind not in self.templates:
                self.templates[kind] = self.verifier.build_template(self.references, kind)
            model = self.verifier.model(kind)
            described, refused = model.engine.describe_each([query for query in kinds if kinds[query] is kind])
            verdicts = judge(model, self.templates[kind], list(described.values()), self.policy)
            results |= refused
            results |= zip(described, verdicts, strict=True)
        duplicates = [name for template in self.templates.values() for name in template.duplicates]
        return [results[one] if isinstance(one, Prepared) else one for one in queries], duplicates


_examiner = lru_cache(1)(_Examiner)


def _in_a_worker(request: _Request, files: Sequence[Path]) -> Results:
    return _examiner(request)(files)


def _read(path: Path) -> Prepared | FileError:
    try:
        return Prepared(read_signature(path))
    except FileError as error:
        return error
