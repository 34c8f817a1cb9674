"""Corpora without forgeries, from which only the fate of genuine signatures can be told."""

from collections.abc import Iterator, Sequence

from paraph.engines.engine import describe_files
from paraph.evaluation.protocol import Protocol
from paraph.progress import Progress, track
from paraph.reading.corpora.corpus import Corpus
from paraph.verdicts.forecast import Genuine
from paraph.verdicts.verifier import Verifier


def later_signatures(verifier: Verifier, corpora: Sequence[Corpus], progress: Progress) -> Iterator[Genuine]:
    """Each writer's earliest five are the references, or all but the last if there are no more."""
    for corpus in corpora:
        model, writers = verifier.model(corpus.kind), [writer for writer in corpus.writers if len(writer.genuine) > 1]
        described = describe_files(model.engine.matcher, [file for writer in writers for file in writer.genuine])
        for writer in track(writers, corpus.name, progress):
            own = [next(described) for _ in writer.genuine]
            count = min(Protocol.references, len(own) - 1)
            yield model, model.engine.assemble_template(own[:count])[0], own[count:]
