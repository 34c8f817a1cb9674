"""All the models of one shift, and the ways from one screen to another."""

from collections.abc import Sequence
from enum import StrEnum
from functools import partial

from paraph.vault import Writer
from paraph_desktop.models.accounts.lookup import AccountBook
from paraph_desktop.models.clearing.batch import Batch
from paraph_desktop.models.clearing.history import BatchHistory
from paraph_desktop.models.clearing.presenting import Presenting
from paraph_desktop.models.clearing.queue import QueueDesk
from paraph_desktop.models.exploring.demo import Demo
from paraph_desktop.models.exploring.feature_map import FeatureMap
from paraph_desktop.models.exploring.forging import Forging
from paraph_desktop.models.exploring.lab import Experiment, Lab
from paraph_desktop.models.exploring.plotting import Named, Plotting
from paraph_desktop.models.exploring.showcase import Showcase
from paraph_desktop.models.intake.tablets import Tablets, TabletSignature, Use
from paraph_desktop.models.shift import Shift, Tone
from paraph_desktop.models.supervising.administration import Administration
from paraph_desktop.models.supervising.audit import AuditTrail
from paraph_desktop.models.supervising.overview import Monitor
from paraph_desktop.models.tasks import Activity, Lane
from paraph_desktop.models.verifying.counter import Counter
from paraph_desktop.models.view_model import ViewModel
from paraph_desktop.models.warming import LOADING, warm_engine
from paraph_desktop.models.writers.capture_folder import CaptureFolder
from paraph_desktop.models.writers.enrolment import Enrolling
from paraph_desktop.models.writers.importing import CustomerImport
from paraph_desktop.models.writers.lookup import Profile, WriterSearch
from paraph_desktop.models.writers.renewal import Renewal

TICKS_BETWEEN_LOOKS = 5  # at what other desks and the watched folder have brought
TICKS_BETWEEN_HOLDS = 60  # of the queue's open item


class Place(StrEnum):
    VERIFY = "Verify"
    DOCUMENTS = "Documents"
    QUEUE = "Queue"
    BATCH = "Batch"
    ENROL = "Enrol"
    WRITERS = "Writers"
    ACCOUNTS = "Accounts"
    OVERVIEW = "Overview"
    AUDIT = "Audit trail"
    SHOWCASE = "Showcase"
    MAP = "Map"
    LAB = "Lab"
    SETTINGS = "Settings"


class Workspace(ViewModel):
    def __init__(self, shift: Shift, demo: Demo | None) -> None:
        self.shift, self.demo = shift, demo
        self._ticks = 0
        shift.vault.settings.device = shift.preferences.now.device
        self.warming, self.filling = Activity(shift.tasks, Lane.COUNTER), Activity(shift.tasks)
        self.counter, self.enrolling = Counter(shift, demo), Enrolling(shift)
        self.search, self.profile = WriterSearch(shift), Profile(shift)
        self.presenting, self.accounts = Presenting(shift), AccountBook(shift)
        self.queue, self.audit, self.monitor = QueueDesk(shift), AuditTrail(shift), Monitor(shift)
        self.history, self.customers, self.renewal = BatchHistory(shift), CustomerImport(shift), Renewal(shift)
        self.batch, self.capture_folder = Batch(shift), CaptureFolder(shift)
        self.lab = Lab(shift, demo)
        self.forging, self.showcase = Forging(shift, self.lab), Showcase(shift, self.lab)
        self.plotting = Plotting(shift)
        self.place = Place.SHOWCASE if demo and self.showcase.names else Place.VERIFY
        self.preparing = (self.warming, self.filling) if demo else ()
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
        collected = {arrival.key for arrival in self.presenting.arrivals}
        return None if is_taking else next((one for one in self.tablets.late if one.arrival.key not in collected), None)

    @property
    def is_working(self) -> bool:
        """Whether something is running that nobody needs to watch."""
        lists = self.batch.activity, self.customers.activity, self.accounts.loading, self.capture_folder.importing
        return any(each.running for each in (*lists, self.administration.activity))

    def go(self, place: Place) -> None:
        if place is Place.QUEUE:
            self.queue.enter()
        elif self.place is Place.QUEUE:
            self.queue.leave()
        self.place = place
        self.changed.emit()

    def present(self, account: str) -> None:
        self.presenting.begin(account)
        self.go(Place.DOCUMENTS)

    def verify(self, writer: Writer) -> None:
        self.counter.serve(writer)
        self.go(Place.VERIFY)

    def add_specimens(self, writer: Writer) -> None:
        self.enrolling.extend(writer)
        self.go(Place.ENROL)

    def examine(self, record: int) -> None:
        """A verification or a document, by its number in the audit trail."""
        self.queue.examine(record)
        self.go(Place.QUEUE)

    def plot(self, traces: Sequence[Named], is_added: bool) -> None:
        if not is_added:
            self.plotting.clear()
        self.plotting.add(traces)
        self.lab.turn_to(Experiment.PLOTS)
        self.go(Place.LAB)

    def forget(self, writer: Writer) -> None:
        """Drop what the screens still hold of a writer who has been erased."""
        self.profile.show(None)
        self.map.forget()
        self.plotting.clear()
        self.presenting.case.close()
        self.renewal.forget()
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
        elif signed.errand.use is Use.DOCUMENT:
            self.presenting.take_from_tablet(signed)
            self.go(Place.DOCUMENTS)
        else:
            self.enrolling.take_from_tablet(signed)
            self.go(Place.ENROL)

    def tick(self) -> None:
        self._ticks += 1
        if self._ticks % TICKS_BETWEEN_LOOKS == 0:
            if not self.queue.reading.running:
                self.queue.refresh()
            self.capture_folder.look()
        if self._ticks % TICKS_BETWEEN_HOLDS == 0:
            self.queue.hold_on()

    def _warm(self) -> None:
        self.warming.start(LOADING, partial(warm_engine, self.shift.vault), lambda _: self._fill_demo())

    def _fill_demo(self) -> None:
        if (demo := self.demo) and not demo.is_filled:
            vault, tasks, recorded = self.shift.vault, self.shift.tasks, self.shift.recorded
            self.filling.start(
                "Enrolling demo writers",
                lambda progress: demo.fill(vault, progress, lambda: tasks.post(recorded.emit)),
                lambda _: self.shift.noticed.emit(demo.omissions, Tone.WARNING) if demo.left_out else None,
            )
