"""The demo's accounts and cheques. A cheque is made when it is asked for, and its verdict is the engine's own."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING

from paraph.errors import ParaphError
from paraph.progress import Progress, track
from paraph.vault import MandateChange, Particulars, Signatory, SignatureFile, Vault
from paraph_desktop.models.intake.signature_files import as_file
from paraph_desktop.models.warming import import_engine

if TYPE_CHECKING:
    from paraph.synthetic.cheques import SyntheticCheque

JOINT, COMPANY, CLOSED = "40-5520-02", "40-8841-07", "40-9999-00"
JOINT_RULES = ("any 1 up to 5000", "all")
COMPANY_RULES = ("1 of A up to 2500", "1 of A and 1 of B up to 50000")
GROUPS = "AABB"  # of the company's signatories, who follow the two holders of the joint account
WRITERS_NEEDED = 2 + len(GROUPS)
FIRST_SERIAL = 101  # far above the signings that the demo's corpus holds, as it also numbers a cheque's signings


@dataclass(frozen=True)
class SampleCheque:
    """`genuine` and `forged` are the signers, by their place among the demo's writers."""

    account: str
    amount: str
    genuine: Sequence[int] = ()
    forged: Sequence[int] = ()

    def written(self, serial: int) -> "SyntheticCheque":
        from paraph.synthetic import SyntheticWriter
        from paraph.synthetic.cheques import SyntheticCheque

        signatures = [SyntheticWriter(seed).genuine_scan(serial) for seed in self.genuine]
        signatures += [SyntheticWriter(seed).forged_scan(serial) for seed in self.forged]
        return SyntheticCheque(self.account, f"{serial:06}", Decimal(self.amount), signatures)


SAMPLES = {
    "Genuine, joint account": SampleCheque(JOINT, "240.00", [0]),
    "Genuine, company account": SampleCheque(COMPANY, "18400.00", [2, 4]),
    "Forged": SampleCheque(JOINT, "3900.00", forged=[1]),
    "Lacking a signature": SampleCheque(JOINT, "7500.00", [0]),
    "Unsigned": SampleCheque(JOINT, "86.50"),
}
A_DAY = (
    *SAMPLES.values(),
    SampleCheque(JOINT, "12000.00", [0, 1]),
    SampleCheque(COMPANY, "1275.40", [3]),
    SampleCheque(COMPANY, "42000.00", [3], [5]),
    SampleCheque(CLOSED, "615.00", [1]),
    SampleCheque(JOINT, "59.99", [1]),
)


class DemoBank:
    """`numbers` are the customer numbers of the synthetic writers, whose places are their seeds."""

    def __init__(self, folder: Path, numbers: Sequence[str]) -> None:
        self._folder, self._numbers = folder, numbers
        self._serials = count(FIRST_SERIAL)
        self._is_open = False

    def open_accounts(self, vault: Vault, enrolled: Mapping[str, str]) -> None:
        holders, officers = self._numbers[:2], self._numbers[2:WRITERS_NEEDED]
        if all(number in enrolled for number in (*holders, *officers)):
            panel = [Signatory(number, group) for number, group in zip(officers, GROUPS, strict=True)]
            instructions = "Call the finance office before you return a cheque."
            joint = MandateChange(JOINT, holders, JOINT_RULES)
            vault.accounts.change_all([joint, MandateChange(COMPANY, panel, COMPANY_RULES, instructions)])
            self._is_open = True

    def cheque(self, sample: SampleCheque) -> tuple[Particulars, SignatureFile]:
        made = self._write(sample)
        return Particulars(made.account, made.amount, made.serial), as_file(made.scan(), f"cheque-{made.serial}")

    def clearing_file(self, progress: Progress) -> Path:
        """Each call gives another day's cheques."""
        cheques = [self._write(sample) for sample in track(A_DAY, "Writing cheques", progress)]
        from paraph.synthetic.cheques import encode_cash_letter

        path = self._folder / f"clearing-{cheques[0].serial}.x937"
        path.write_bytes(encode_cash_letter(cheques))
        return path

    def _write(self, sample: SampleCheque) -> "SyntheticCheque":
        if not self._is_open:
            raise ParaphError("The demo’s accounts are not ready yet. Try again when its writers are enrolled.")
        import_engine()
        return sample.written(next(self._serials))
