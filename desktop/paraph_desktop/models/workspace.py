"""All the models of one shift, and the ways from one screen to another."""

from enum import StrEnum

from paraph.vault import Verification, Writer
from paraph_desktop.models.exploring.demo import Demo
from paraph_desktop.models.exploring.feature_map import FeatureMap
from paraph_desktop.models.exploring.forging import Forging
from paraph_desktop.models.exploring.lab import Lab
from paraph_desktop.models.intake.tablets import Tablets, TabletSignature, Use
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.supervising.administration import Administration
from paraph_desktop.models.supervising.audit import AuditTrail
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.batch import Batch
from paraph_desktop.models.verifying.counter import Counter
from paraph_desktop.models.verifying.reviews import Reviews
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import warm_engine
from paraph_desktop.models.writers.capture_folder import CaptureFolder
from paraph_desktop.models.writers.enrolment import Enrolling
from paraph_desktop.models.writers.lookup import Profile, WriterSearch

TICKS_BETWEEN_LOOKS = 5  # at what other desks and the watched folder have brought


class Place(StrEnum):
    VERIFY = "Verify"
    ENROL = "Enrol"
    WRITERS = "Writers"
    REVIEWS = "Reviews"
    BATCH = "Batch"
    AUDIT = "Audit trail"
    MAP = "Map"
    LAB = "Lab"
    SETTINGS = "Settings"


class Workspace(ViewModel):
    def __init__(self, shift: Shift, demo: Demo | None) -> None:
        self.shift, self.demo = shift, demo
        self.place = Place.VERIFY
        self._ticks = 0
        shift.vault.settings.device = shift.preferences.now.device
        self.warming, self.filling = Activity(shift.tasks, Lane.COUNTER), Activity(shift.tasks)
        self.counter, self.enrolling = Counter(shift, demo), Enrolling(shift)
        self.search, self.profile = WriterSearch(shift), Profile(shift)
        self.reviews, self.audit = Reviews(shift), AuditTrail(shift)
        self.batch, self.capture_folder = Batch(shift), CaptureFolder(shift)
        self.lab = Lab(shift, demo)
        self.forging = Forging(shift, self.lab)
        self.map = FeatureMap(shift, self.lab, self.counter)
        self.administration = Administration(shift)
        self.tablets = Tablets(shift, demo.folder / "link" if demo else None)
        self.tablets.arrived.connect(self.use)
        self.administration.engine_changed.connect(self._warm)
        shift.tasks.run(shift.vault.writers.prepare_search, lane=Lane.SEARCH)
        self._warm()

    @property
    def late(self) -> TabletSignature | None:
        """A tablet's signature that nobody is using. One that is being stored is still in the inbox meanwhile."""
        is_taking = self.counter.verifying.running or self.enrolling.checking.running
        return None if is_taking else next(iter(self.tablets.late), None)

    @property
    def is_working(self) -> bool:
        """Whether something is running that nobody needs to watch."""
        return any(
            each.running for each in (self.batch.activity, self.capture_folder.importing, self.administration.activity)
        )

    def go(self, place: Place) -> None:
        self.place = place
        self.changed.emit()

    def verify(self, writer: Writer) -> None:
        self.counter.serve(writer)
        self.go(Place.VERIFY)

    def add_specimens(self, writer: Writer) -> None:
        self.enrolling.extend(writer)
        self.go(Place.ENROL)

    def examine(self, verification: Verification) -> None:
        self.reviews.case.open(verification)
        self.go(Place.REVIEWS)

    def forget(self, writer: Writer) -> None:
        """Drop what the screens still hold of a writer who has been erased."""
        self.profile.show(None)
        self.map.forget()
        if self.counter.writer and self.counter.writer.number == writer.number:
            self.counter.serve(None)
        if self.enrolling.applicant.number == writer.number:
            self.enrolling.discard()
        self.shift.recorded.emit()

    def use(self, signed: TabletSignature) -> None:
        """Put a tablet's signature to the use for which it was asked, and for that writer only."""
        if signed.errand.use is Use.VERIFY:
            self.counter.take_from_tablet(signed)
            self.go(Place.VERIFY)
        else:
            self.enrolling.take_from_tablet(signed)
            self.go(Place.ENROL)

    def tick(self) -> None:
        self._ticks += 1
        if self._ticks % TICKS_BETWEEN_LOOKS == 0:
            self.reviews.refresh()
            self.capture_folder.look()

    def _warm(self) -> None:
        self.warming.start("Loading the engine", lambda _: warm_engine(self.shift.vault), lambda _: self._fill_demo())

    def _fill_demo(self) -> None:
        if (demo := self.demo) and not demo.is_filled:
            vault, tasks, recorded = self.shift.vault, self.shift.tasks, self.shift.recorded
            self.filling.start(
                "Enrolling demo writers",
                lambda progress: demo.fill(vault, progress, lambda: tasks.post(recorded.emit)),
                lambda _: self.shift.noticed.emit(demo.omissions, Tone.WARNING) if demo.left_out else None,
            )
