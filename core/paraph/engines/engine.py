"""The one interface to every engine: describe, build a template, score, explain."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray
from torch import Tensor

from paraph.engines.choice import for_engine
from paraph.engines.coarseness import with_pixels
from paraph.engines.description import Description, description_of, encodings
from paraph.engines.guard import Guard, are_few, outside
from paraph.engines.matcher import Explanation, Match, Matcher, Pairing
from paraph.engines.preparation import Prepared, Preparer
from paraph.engines.scan.stroke_evidence import stroke_evidence
from paraph.engines.svm import WriterSvm, fit_svm
from paraph.engines.template import Doubts, Template
from paraph.errors import FileError, ModelError, NotASignatureError, OutlierError, ParaphError
from paraph.parallel import batched, parallel_map
from paraph.reading.corpora.corpus import CorpusFile
from paraph.scans.ink import find_ink
from paraph.scans.shared_ink import find_shared_ink, without_shared_ink
from paraph.scans.tones import Ink
from paraph.signatures import Floats, Kind, Scan, Signature

MOST_REFERENCES = 100  # every pair of them is compared
BATCH = 64

Case = tuple[Sequence[Description], Tensor, Sequence[Description]]  # references, their spreads, and queries


@dataclass(frozen=True, eq=False)
class Scores:
    """A value for each query. `fused` is the score: `matching` plus the SVM's weighted opinion.

    `rests_on_doubt` marks a query that is nearest to a reference which the guard only just let pass. `is_mixed`
    says that the references are clearly several people's, as those of a writer who is already in a vault can be.
    """

    fused: Floats
    matching: Floats
    is_copy: NDArray[np.bool_]
    rests_on_doubt: NDArray[np.bool_]
    is_mixed: bool


@dataclass(frozen=True, eq=False)
class Engine:
    """A matcher with the per-writer SVM fused in. `negatives` are the features of other writers' forgeries."""

    matcher: Matcher = field(repr=False)
    negatives: Floats = field(repr=False)
    guard: Guard
    svm_weight: float
    model: str

    @property
    def kind(self) -> Kind:
        return self.matcher.kind

    def describe(self, signatures: Iterable[Signature]) -> list[Description]:
        return describe(self.matcher, signatures)

    def describe_each(
        self, queries: Sequence[Prepared]
    ) -> tuple[dict[Prepared, Description], dict[Prepared, FileError]]:
        """In one pass through the network: those that it can describe, and those that it refuses."""
        ready, refused = {}, {}
        for query in queries:
            try:
                own = replace(query, signature=for_engine(self.kind, query.signature))
                ready[query] = replace(own, inputs={self.matcher.prepare: own.input_for(self.matcher)})
            except FileError as error:
                refused[query] = error
        return dict(zip(ready, describe_prepared(self.matcher, ready.values()), strict=True)), refused

    def build_template(self, references: Sequence[Description]) -> Template:
        """Duplicates are dropped, and references that are clearly another person's are refused."""
        template, outlier = self.assemble_template(references)
        if outlier is None:
            return template
        names = [reference.name for reference in template.references]
        if len(names) == 2:
            raise OutlierError(names[1], f"this and {names[0]} look like two different people's signatures")
        if others := [names[index] for index in self._strangers(template.distances)[1:]]:
            problem = f"this and {', '.join(others)} look like another person's signatures than the other references"
            raise OutlierError(names[outlier], problem)
        raise OutlierError(names[outlier], "this reference looks like another person's signature")

    def assemble_template(self, references: Sequence[Description]) -> tuple[Template, int | None]:
        """The template, and its first outlier's index. Evaluation scores refused writers too, or it would flatter."""
        if not 1 <= len(references) <= MOST_REFERENCES:
            raise ParaphError(f"A template needs from 1 to {MOST_REFERENCES} references, not {len(references)}.")
        distances = self.matcher.distances(encodings(references))
        kept = self.guard.distinct(distances)
        duplicates = tuple(reference.name for index, reference in enumerate(references) if index not in kept)
        references, distances = [references[index] for index in kept], distances[:, kept][:, :, kept]
        scans = [reference.signature for reference in references if isinstance(reference.signature, Scan)]
        printed = find_shared_ink(scans) if len(scans) == len(references) and not scans[0].drawn else None
        if printed is not None:
            references = self._without(printed, references)
            distances = self.matcher.distances(encodings(references))
        references = tuple(replace(with_pixels(reference), signature=None) for reference in references)
        svm = fit_svm(features(references), self.negatives) if self.svm_weight else WriterSvm(np.zeros(len(kept)), 0)
        template = Template(
            self.kind, self.model, references, distances, svm, duplicates, printed, self._doubts(distances)
        )
        return template, min(self._strangers(distances), default=None)

    def score(self, template: Template, queries: Sequence[Description]) -> Scores:
        return self.score_all([(template, queries)])[0]

    def score_all(self, claims: Sequence[tuple[Template, Sequence[Description]]]) -> list[Scores]:
        """Each template's queries, in one pass through the matcher."""
        matched = match_posed(self.matcher, [self._case(template, queries) for template, queries in claims])
        return [self._fuse(template, *posed) for (template, _), posed in zip(claims, matched, strict=True)]

    def explain(self, template: Template, query: Description) -> Explanation | None:
        _, spreads, (query,) = case = self._case(template, [query])
        [(match, (posed,))], references = match_posed(self.matcher, [case]), encodings(template.references)
        explanation = self.matcher.explain(references, spreads[-1], posed.encoding)
        if explanation is None or not isinstance(query.signature, Scan):
            return explanation
        order = match.distances[:, 0].argsort(stable=True).tolist()
        own, ink = {**query.encoding, **posed.encoding}, find_ink(query.signature)
        strokes = stroke_evidence([references[index] for index in order], own, ink, self.guard.spreads.typical[0])
        return replace(explanation, nearest=order[0], strokes=strokes)

    def variability(self, template: Template) -> float:
        """How much the references differ among themselves, where 1 is a typical writer."""
        return float(self.guard.spreads.bound(template.distances)[-1, 0]) / self.guard.spreads.typical[0]

    def _case(self, template: Template, queries: Sequence[Description]) -> Case:
        spreads = self.guard.spreads.bound(self._own(template).distances)
        return template.references, spreads, self._without(template.printed, queries)

    def _fuse(self, template: Template, match: Match, queries: Sequence[Description]) -> Scores:
        fused = matching = match.scores[-1].numpy(force=True).astype(np.float64)
        if self.svm_weight:
            svm = template.svm.decide(features(template.references), self.negatives, features(queries))
            fused = matching + self.svm_weight * svm
        distances = match.distances.numpy(force=True)
        is_copy = distances.min(0) < self.guard.copy_distance
        doubted, is_mixed = template.doubts or self._doubts(template.distances)
        return Scores(fused, matching, is_copy, np.array([one in doubted for one in distances.argmin(0)]), is_mixed)

    def _doubts(self, distances: Tensor) -> Doubts:
        count = distances.shape[1]
        doubted = outside(self.guard.trusted(distances), count)
        return Doubts(doubted, bool(doubted) and not are_few(len(self._strangers(distances)), count))

    def _without(self, printed: Ink | None, descriptions: Sequence[Description]) -> list[Description]:
        """One that shows nothing but the print stays as it is, and so is unlike any signature."""
        described = list(descriptions)
        for place, one in enumerate(descriptions):
            if printed is not None and isinstance(one.signature, Scan):
                with suppress(NotASignatureError):
                    described[place] = replace(
                        self.describe([without_shared_ink(one.signature, printed)])[0], name=one.name
                    )
        return described

    def _strangers(self, distances: Tensor) -> list[int]:
        return outside(self.guard.groups(distances)[0], distances.shape[1])

    def _own(self, template: Template) -> Template:
        if template.model != self.model:
            raise ModelError("This template was built by another model; build it again from its references.")
        return template


def describe(matcher: Matcher, signatures: Iterable[Signature]) -> list[Description]:
    return list(describe_prepared(matcher, map(Prepared, signatures)))


def describe_files(matcher: Matcher, files: Sequence[CorpusFile]) -> Iterator[Description]:
    """In order, while workers read and prepare a little ahead. They start with each call, so make few long ones."""
    return describe_prepared(matcher, parallel_map(Preparer.of(matcher).read, files))


def describe_prepared(matcher: Matcher, prepared: Iterable[Prepared]) -> Iterator[Description]:
    for batch in batched(((one.signature, one.input_for(matcher)) for one in prepared), BATCH):
        signatures, inputs = zip(*batch, strict=True)
        yield from map(description_of, signatures, matcher.encode(inputs))


def match_posed(matcher: Matcher, cases: Sequence[Case]) -> list[tuple[Match, list[Description]]]:
    """Match each query as it arrived and in its other pose, if it has one, and keep the better."""
    pairings = [Pairing(encodings(theirs), spreads, encodings(ours)) for theirs, spreads, ours in cases]
    results = [(match, list(case[2])) for match, case in zip(matcher.match_all(pairings), cases, strict=True)]
    others = {
        (number, index): other
        for number, (references, _, queries) in enumerate(cases)
        for index, query in enumerate(queries)
        if (other := matcher.other_pose(references, query)) is not None
    }
    turned = dict(zip(others, matcher.encode(list(others.values())) if others else (), strict=True))
    again = matcher.match_all([pairings[number]._replace(queries=[one]) for (number, _), one in turned.items()])
    for (number, index), second in zip(turned, again, strict=True):
        match, posed = results[number]
        scores = second.scores.minimum(second.scores * matcher.posed_credit)[:, 0]
        if scores[-1] > match.scores[-1, index]:
            match.scores[:, index], match.distances[:, index] = scores, second.distances[:, 0]
            posed[index] = replace(posed[index], encoding=turned[number, index])
    return results


def features(descriptions: Sequence[Description]) -> Floats:
    return np.stack([description.feature for description in descriptions])
