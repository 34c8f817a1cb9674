"""Models on disk. A model folder has a `scan` folder, a `trace` folder or both, each with these files."""

import hashlib
import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
import torch
from safetensors import SafetensorError

import paraph_models
from paraph.engines.engine import Engine
from paraph.engines.guard import Guard, Spreads
from paraph.engines.weights import load_matcher
from paraph.errors import ModelError
from paraph.reading.files import StrPath
from paraph.signatures import Floats, Kind
from paraph.verdicts.calibration import Calibration, Scale

WEIGHTS, NEGATIVES, CALIBRATION, CARD = (
    "weights.safetensors",
    "negatives.safetensors",
    "calibration.json",
    "README.md",
)
FORMAT = 1
SHIPPED = Path(paraph_models.__file__).parent


@dataclass(frozen=True)
class Model:
    engine: Engine
    calibration: Calibration
    across: Calibration | None = None  # for traces drawn as ink, where it has been fitted


def shipped_engines() -> list[str]:
    return sorted({path.parent.parent.name for path in SHIPPED.glob(f"*/*/{CALIBRATION}")})


def find_model(engine: StrPath, kind: Kind) -> Path:
    """The files of a shipped engine, given its name, or of a model folder."""
    shipped = shipped_engines()
    root = SHIPPED / engine if engine in shipped else Path(engine)
    if not root.is_dir():
        raise ModelError(f"{engine}: this is neither a model folder nor a shipped engine ({', '.join(shipped)}).")
    if not (root / kind / WEIGHTS).is_file():
        raise ModelError(f"{engine}: there is no model for {kind}s here ({kind}/{WEIGHTS} is missing).")
    return root / kind


def load_model(folder: Path, device: torch.device) -> Model:
    matcher = load_matcher(folder / WEIGHTS).to(device)
    matcher.freeze()
    try:
        contents = {name: (folder / name).read_bytes() for name in (WEIGHTS, NEGATIVES, CALIBRATION)}
        fitted = json.loads(contents[CALIBRATION])
        if fitted["format"] != FORMAT:
            raise ModelError(f"{folder}: this model needs a newer version of Paraph.")
        negatives = safetensors.numpy.load(contents[NEGATIVES])["features"].astype(np.float32)
        guard = Guard(**fitted["guard"] | {"spreads": Spreads(**fitted["guard"]["spreads"])})
        across = _calibration(fitted["across"]) if "across" in fitted else None
        # What a scan engine sees depends on the cleaner too, so templates must not outlive one.
        cleaning = [paraph_models.paper_weights("cleaner").read_bytes()] if matcher.kind == Kind.SCAN else []
        digest = hashlib.sha256(b"".join([*contents.values(), *cleaning])).hexdigest()[:16]
        return Model(Engine(matcher, negatives, guard, fitted["svm_weight"], digest), _calibration(fitted), across)
    except (OSError, SafetensorError, KeyError, TypeError, ValueError) as error:
        raise ModelError(f"{folder}: the model is incomplete or damaged ({error}).") from error


def _calibration(fitted: dict[str, Any]) -> Calibration:
    return Calibration([Scale(**scale) for scale in fitted["scales"]], fitted["drift"])


def encode_negatives(negatives: Floats) -> bytes:
    return safetensors.numpy.save({"features": negatives.astype(np.float16)})


def encode_calibration(
    guard: Guard, svm_weight: float, calibration: Calibration, across: Calibration | None = None
) -> bytes:
    fitted = {"format": FORMAT, "svm_weight": svm_weight, "guard": asdict(guard), **asdict(calibration)}
    if across:
        fitted["across"] = asdict(across)
    return json.dumps(fitted, indent=1, allow_nan=False).encode() + b"\n"
