"""How much the service takes on."""

import os
from dataclasses import dataclass


@dataclass(frozen=True)
class Capacity:
    """`rate` is in requests a second, for each caller. `threads` work on signatures, and up to `requests` are open."""

    megabytes: int = 32
    rate: float = 2000
    threads: int = min(16 * (os.cpu_count() or 1), 48)
    requests: int = 512
    upload_seconds: float = 60
