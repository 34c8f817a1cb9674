"""The engine's features laid out in a plane, where signatures that it finds alike lie close."""

import multiprocessing
import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path

import numpy as np

from paraph.errors import ParaphError
from paraph.progress import Progress, track
from paraph.reading.corpora.corpus import Corpus, CorpusFile
from paraph.signatures import Floats, Kind, Signature
from paraph_desktop.models.exploring.lab import Lab
from paraph_desktop.models.shift import Shift
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.counter import Counter
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import import_engine
from paraph_desktop.models.wording import display_name

MOST_POINTS, FEWEST_POINTS = 5000, 5
MOST_NAMED = 24  # writers
GENUINE, FORGED, QUERY = "Genuine", "Forged", "Being verified"


@dataclass(frozen=True, eq=False)
class Point:
    writer: str
    role: str
    feature: Floats = field(repr=False)
    read: Callable[[], Signature] = field(repr=False)
    name: str = ""


@dataclass(frozen=True, eq=False)
class Projection:
    """`xy` is (points, 2). `owners` has the place of each point's writer among `writers`."""

    points: Sequence[Point]
    xy: Floats
    writers: Sequence[str]
    owners: Sequence[int]

    @property
    def labels(self) -> list[tuple[str, tuple[float, float]]]:
        """Each writer's name and a place above their genuine signatures, unless there are too many to read."""
        owners = np.where([point.role == GENUINE for point in self.points], self.owners, -1)
        return [
            (name, (float(np.median(own[:, 0])), float(np.percentile(own[:, 1], 95))))
            for owner, name in enumerate(self.writers if len(self.writers) <= MOST_NAMED else ())
            if (own := self.xy[owners == owner]).size
        ]


class FeatureMap(ViewModel):
    """`source` is a corpus, or the kind of enrolled specimens. `pointed` is the index of the point being looked at."""

    def __init__(self, shift: Shift, lab: Lab, counter: Counter) -> None:
        self._vault, self.lab, self._counter = shift.vault, lab, counter
        self.activity, self._fetching = Activity(shift.tasks), Activity(shift.tasks, Lane.RECORDS)
        self._is_supervisor = shift.is_supervisor
        self.source: Corpus | Kind = Kind.SCAN
        self.projection: Projection | None = None
        self.pointed: int | None = None
        self._seen: dict[int, Signature] = {}
        self._query: Signature | None = None
        self._is_drawn = False
        self._features: dict[tuple[str, CorpusFile], Floats] = {}  # by model, so that a redraw reads nothing again

    @property
    def point(self) -> Point | None:
        return self.projection.points[self.pointed] if self.projection and self.pointed is not None else None

    @property
    def signature(self) -> Signature | None:
        return None if self.pointed is None else self._seen.get(self.pointed)

    @property
    def names_customers(self) -> bool:
        has_query = self.projection is not None and self.projection.points[-1].role == QUERY
        return isinstance(self.source, Kind) or has_query

    @property
    def may_export(self) -> bool:
        """Only a supervisor takes customers' names out of the vault."""
        return self._is_supervisor or not self.names_customers

    def audited(self, write: Callable[[Path], None]) -> Callable[[Path], None]:
        """For an export of the map as it is now."""
        points = len(self.projection.points) if self.projection and self.names_customers else 0

        def record_and_write(path: Path) -> None:
            self._vault.audit.record_map_export(points)
            write(path)

        return record_and_write if points else write

    def refresh(self, prefer_corpus: bool) -> None:
        """Draw the map if it never was, or if another signature has been verified since."""
        query = self._counter.case.query
        if self._is_drawn and query in (None, self._query):
            return
        kind = query.kind if query else Kind.SCAN
        if self._is_drawn and _kind(self.source) is kind:
            self.draw(self.source)
        elif prefer_corpus:
            self.draw(next((corpus for corpus in self.lab.corpora if corpus.kind is kind), self.lab.corpus))
        else:
            self.draw(kind)

    def draw(self, source: Corpus | Kind) -> None:
        """The map on show stays there meanwhile, if it is of the same signatures."""
        if source is not self.source:
            self.show(None)
        self.source, self._query, self._is_drawn = source, self._counter.case.query, True
        claimed = display_name(self._counter.writer) if self._counter.writer else ""
        self.changed.emit()
        self.activity.start("Reading signatures", partial(self._project, source, self._query, claimed), self.show)

    def forget(self) -> None:
        self.activity.cancel()
        self._is_drawn, self._query = False, None
        self.show(None)

    def show(self, projection: Projection | None) -> None:
        self._fetching.cancel()
        self.projection, self.pointed, self._seen = projection, None, {}
        self.changed.emit()

    def point_at(self, index: int) -> None:
        if index != self.pointed:
            self.pointed = index
            self.changed.emit()

    def fetch(self, then: Callable[[], object] = lambda: None) -> None:
        """Read the signature pointed at. For a specimen that goes into the audit trail, so wait for a pause first."""
        if self.projection is None or (index := self.pointed) is None:
            return

        def show(signature: Signature) -> None:
            self._seen[index] = signature
            self.changed.emit()
            then()

        point, seen = self.projection.points[index], self._seen.get(index)
        self._fetching.start("Reading", lambda _: seen or point.read(), show)

    def _project(self, source: Corpus | Kind, query: Signature | None, claimed: str, progress: Progress) -> Projection:
        import_engine()
        points = self._enrolled(source, progress) if isinstance(source, Kind) else self._of_corpus(source, progress)
        if len(points) < FEWEST_POINTS:
            raise ParaphError("There are too few signatures for a map. Enrol some writers, or choose a corpus.")
        if query and query.kind is _kind(source):
            points.append(Point(claimed, QUERY, self._describe(query), lambda: query))
        return project_points(points, progress)

    def _enrolled(self, kind: Kind, progress: Progress) -> list[Point]:
        def read(number: str, specimen: int) -> Signature:
            return self._vault.specimens.view(number, [specimen])[0][1]

        return [
            Point(
                display_name(each.writer),
                GENUINE,
                each.feature,
                partial(read, each.writer.number, each.specimen),
                f"specimen {each.specimen}",
            )
            for each in self._vault.specimens.features(kind, progress=progress)[:MOST_POINTS]
        ]

    def _of_corpus(self, corpus: Corpus, progress: Progress) -> list[Point]:
        files = [
            (writer.name, role, file)
            for writer in corpus.writers
            for role, group in ((GENUINE, writer.genuine), (FORGED, writer.forged))
            for file in group
        ]
        model, points = self._vault.settings.verifier().model(corpus.kind).engine.model, []
        for name, role, file in track(files[:MOST_POINTS], "Reading signatures", progress):
            if (model, file) not in self._features:
                self._features[model, file] = self._describe(file.read())
            points.append(Point(name, role, self._features[model, file], file.read, file.name))
        return points

    def _describe(self, signature: Signature) -> Floats:
        return self._vault.settings.verifier().model(signature.kind).engine.describe([signature])[0].feature


def project_points(points: Sequence[Point], progress: Progress) -> Projection:
    """t-SNE runs in a process of its own, where it can be cancelled and cannot hold Python's lock."""
    from paraph.evaluation.projection import project

    threads = ("OMP_NUM_THREADS", str(max(1, (os.cpu_count() or 1) - 1)))  # one core is left for the counter
    with multiprocessing.get_context("spawn").Pool(1, os.putenv, threads) as pool:
        placed = pool.apply_async(project, [np.stack([point.feature for point in points])])
        while not placed.ready():
            progress("Arranging the map", 0, 0)
            placed.wait(0.1)
    writers = {name: place for place, name in enumerate(dict.fromkeys(point.writer for point in points))}
    return Projection(points, placed.get().astype(float), list(writers), [writers[point.writer] for point in points])


def _kind(source: Corpus | Kind) -> Kind:
    return source if isinstance(source, Kind) else source.kind
