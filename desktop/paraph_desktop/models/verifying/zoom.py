"""How closely the signatures of a case are looked at. All of their slips share one zoom, and so move in step."""

import numpy as np

from paraph_desktop.models.view_model import ViewModel

MOST, STEP = 8.0, 1.5
BEYOND = 0.25  # of the ink's width or height, that the anchor may lie outside it


class Zoom(ViewModel):
    """Each slip is enlarged by `factor` about its `anchor`.

    Places are complex numbers, from 0 at the ink's top left to 1 + 1j at its bottom right while it is not enlarged.
    So two signatures show the same part, whatever their sizes and margins.
    """

    def __init__(self) -> None:
        self.factor, self.anchor = 1.0, 0.5 + 0.5j

    def enlarge(self, times: float, at: complex | None = None) -> None:
        """What is shown `at` a place stays there."""
        factor = float(np.clip(self.factor * times, 1, MOST))
        if factor < 1.01:
            self.reset()
            return
        at = self.anchor if at is None else at
        shown = self.anchor + (at - self.anchor) / self.factor
        self._set(factor, (factor * shown - at) / (factor - 1))

    def drag(self, by: complex) -> None:
        if self.factor > 1:
            self._set(self.factor, self.anchor - by / (self.factor - 1))

    def reset(self) -> None:
        self._set(1, 0.5 + 0.5j)

    def _set(self, factor: float, anchor: complex) -> None:
        self.factor, self.anchor = factor, complex(*np.clip([anchor.real, anchor.imag], -BEYOND, 1 + BEYOND))
        self.changed.emit()
