"""A writer's references, ready to score against. It is a cache: the references can always make it again."""

import json
from dataclasses import asdict, dataclass, field
from typing import NamedTuple

import safetensors.torch
import torch
from torch import Tensor

from paraph.engines.description import Description, Manner
from paraph.engines.svm import WriterSvm
from paraph.scans.tones import Ink
from paraph.signatures import Kind


class Doubts(NamedTuple):
    """The guard's: the references that may not vouch for a query, and whether they are clearly several people's."""

    doubted: list[int]
    is_mixed: bool


@dataclass(frozen=True, eq=False)
class Template:
    """`model` is the hash of the model that built it, and no other can use it.

    `distances` is (measures, n, n) between the references. `duplicates` names those that were dropped.
    `printed` is ink that they all shared; it is taken off them and off every query.
    """

    kind: Kind
    model: str
    references: tuple[Description, ...]
    distances: Tensor = field(repr=False)
    svm: WriterSvm = field(repr=False)
    duplicates: tuple[str, ...] = ()
    printed: Ink | None = field(default=None, repr=False)
    doubts: Doubts | None = None

    def to_bytes(self) -> bytes:
        """Safetensors. These are biometric data: store them as carefully as the signatures."""
        facts = {
            "kind": self.kind,
            "model": self.model,
            "references": [[r.name, r.manner and asdict(r.manner), r.drawn, list(r.encoding)] for r in self.references],
            "intercept": self.svm.intercept,
            "duplicates": self.duplicates,
            "doubts": self.doubts,
        }
        tensors = {
            "facts": torch.frombuffer(bytearray(json.dumps(facts).encode()), dtype=torch.uint8),
            "distances": self.distances,
            "coefficients": torch.from_numpy(self.svm.coefficients),
        }
        if self.printed is not None:
            tensors["printed"] = torch.from_numpy(self.printed)
        for index, reference in enumerate(self.references):
            tensors |= {f"{index}.{key}": tensor for key, tensor in reference.encoding.items()}
        return safetensors.torch.save({key: tensor.contiguous().clone() for key, tensor in tensors.items()})

    @classmethod
    def from_bytes(cls, data: bytes, device: torch.device | str = "cpu") -> "Template":
        tensors = safetensors.torch.load(data)
        facts = json.loads(tensors["facts"].numpy().tobytes())
        references = tuple(
            Description(
                name, {key: tensors[f"{index}.{key}"].to(device) for key in keys}, manner and Manner(**manner), drawn
            )
            for index, (name, manner, drawn, keys) in enumerate(facts["references"])
        )
        svm = WriterSvm(tensors["coefficients"].numpy(), facts["intercept"])
        distances = tensors["distances"]
        printed = tensors["printed"].numpy() if "printed" in tensors else None
        duplicates, doubts = tuple(facts["duplicates"]), Doubts(*facts["doubts"]) if facts.get("doubts") else None
        return cls(Kind(facts["kind"]), facts["model"], references, distances, svm, duplicates, printed, doubts)
