"""The processes that train together under `torchrun`. They share each step, and must see the same model folder."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import torch
from torch import distributed


@dataclass(frozen=True)
class Processes:
    rank: int = 0
    size: int = 1

    @classmethod
    def of_this_process(cls) -> "Processes":
        return cls(int(os.environ.get("RANK", 0)), int(os.environ.get("WORLD_SIZE", 1)))

    @property
    def leads(self) -> bool:
        """Only the leader writes files."""
        return self.rank == 0

    def share(self, batch: int) -> int:
        """This process's part of a step, so that more processes make a step quicker and not larger."""
        return -(-batch // self.size)

    def own(self, device: torch.device) -> torch.device:
        """Each process on a machine takes a GPU of its own."""
        if self.size > 1 and device == torch.device("cuda"):
            return torch.device("cuda", int(os.environ["LOCAL_RANK"]))
        return device

    @contextmanager
    def gathered(self, device: torch.device) -> Iterator[None]:
        if self.size == 1:
            yield
            return
        if device.type == "cuda":
            torch.cuda.set_device(device)
        distributed.init_process_group(distributed.get_default_backend_for_device(device))
        try:
            yield
            distributed.barrier()
        finally:
            distributed.destroy_process_group()
