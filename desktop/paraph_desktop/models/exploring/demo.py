"""A throw-away vault of a corpus's writers, and the signatures that a visitor can try on them."""

import secrets
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from paraph.errors import ParaphError
from paraph.progress import Progress, track
from paraph.reading.corpora.corpus import Corpus, CorpusFile, CorpusWriter
from paraph.signatures import Kind
from paraph.synthetic.names import personal_name
from paraph.vault import FEWEST_SPECIMENS, WANTED_SPECIMENS, EnrolmentError, SignatureFile, Vault
from paraph_desktop.models.exploring.demo_bank import WRITERS_NEEDED, DemoBank
from paraph_desktop.models.intake.signature_files import as_file, from_corpus
from paraph_desktop.models.writers.lookup import find_writer

OPERATOR = "Demo"
SYNTHETIC_WRITERS, GENUINE, FORGED = 10, 14, 8
MOST_ENROLLED = 60
FIRST_NUMBER = 1001
SYNTHETIC = "Synthetic {}s"


def synthetic_corpus(kind: Kind, writers: int = SYNTHETIC_WRITERS) -> Corpus:
    """Each signature is made when it is read. Scans and traces are of different signings."""

    def sign(seed: int, truth: str, number: int) -> bytes:
        from paraph.synthetic import SyntheticWriter

        signing = number + (GENUINE if kind is Kind.TRACE else 0)
        return as_file(getattr(SyntheticWriter(seed), f"{truth}_{kind}")(signing), "").data

    def files(seed: int, truth: str, count: int) -> tuple[CorpusFile, ...]:
        suffix = "png" if kind is Kind.SCAN else "txt"
        return tuple(CorpusFile(f"{truth}-{n + 1}.{suffix}", partial(sign, seed, truth, n)) for n in range(count))

    signers = (
        CorpusWriter(personal_name(seed), files(seed, "genuine", GENUINE), files(seed, "forged", FORGED))
        for seed in range(writers)
    )
    return Corpus(SYNTHETIC.format(kind), kind, tuple(signers))


class Demo:
    """`corpora` list the same writers. The last of several is left for the visitor to enrol.

    Only synthetic writers have a `bank`, so that no real signature is put on a cheque.
    """

    def __init__(self, folder: Path, corpora: Sequence[Corpus] = ()) -> None:
        self.folder, self.location = folder, str(folder / "demo.db")
        self.corpora = list(corpora) or [synthetic_corpus(kind) for kind in Kind]
        self.password = secrets.token_urlsafe(16)
        self.is_filled = False
        self.left_out: dict[str, str] = {}  # why enrolment refused each, by name
        enrolled = min(max(len(self.corpora[0].writers) - 1, 1), MOST_ENROLLED)
        self._places = {f"C-{FIRST_NUMBER + place}": place for place in range(enrolled)}
        is_synthetic = any(corpus.name == SYNTHETIC.format(Kind.SCAN) for corpus in self.corpora)
        self.bank = DemoBank(folder, [*self._places]) if is_synthetic and enrolled >= WRITERS_NEEDED else None
        self._used: Counter[tuple[str, Kind, bool]] = Counter()
        self._samples: set[bytes] = set()

    def create_vault(self) -> Vault:
        return Vault.create(self.location, OPERATOR, self.password)[0]

    def fill(self, vault: Vault, progress: Progress, grown: Callable[[], object]) -> None:
        """Enrol the writers, open their accounts, and leave some work in the queue."""
        for number, place in track([*self._places.items()], "Enrolling demo writers", progress):
            writers = [corpus.writers[place] for corpus in self.corpora]
            files = [from_corpus(file) for writer in writers for file in specimens_of(writer)]
            if find_writer(vault, number):  # the demo was locked midway
                continue
            try:
                vault.specimens.enrol(number, files, name=writers[0].name, accounts=[f"40-{7310 + 37 * place}-01"])
            except EnrolmentError as refusal:
                self.left_out[writers[0].name] = str(refusal)
            else:
                if place in (2, 3):  # a specimen that is presented again, as a photocopy would be
                    copy = replace(files[2 - place], name=f"presented{Path(files[2 - place].name).suffix}")
                    reference = f"{place + 315:06}"
                    vault.verifications.verify(number, copy, reference=reference, purpose="Withdrawal", attended=False)
            grown()
        if self.bank:
            self.bank.open_accounts(vault, vault.writers.names(self._places))
            grown()
        self.is_filled = True

    @property
    def omissions(self) -> str:
        """A sentence on the writers who were left out, if there are any."""
        if not self.left_out:
            return ""
        name, why = next(iter(self.left_out.items()))
        return f"The demo leaves out {', '.join(self.left_out)}, whom enrolment refused. Of {name}: {why}"

    def sample(self, number: str, corpus: Corpus, genuine: bool) -> SignatureFile:
        """The next unused signature of this writer, or of the newcomer."""
        writer = corpus.writers[self._places.get(number, -1)]
        spare = (
            writer.genuine[len(specimens_of(writer)) if number in self._places else 0 :] if genuine else writer.forged
        )
        if not spare:
            raise ParaphError("The corpus has no such signature of this writer. Try the other sort.")
        turn = (writer.name, corpus.kind, genuine)
        self._used[turn] += 1
        file = from_corpus(spare[(self._used[turn] - 1) % len(spare)])
        self._samples.add(file.data)
        return file

    def is_sample(self, file: SignatureFile) -> bool:
        """Each stands for another visitor to the counter, so none is a repeated attempt."""
        return file.data in self._samples


def specimens_of(writer: CorpusWriter) -> Sequence[CorpusFile]:
    return writer.genuine[: min(WANTED_SPECIMENS, max(FEWEST_SPECIMENS, len(writer.genuine) - 1))]
