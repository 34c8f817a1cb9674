"""pyqtgraph in the app's look."""

import pyqtgraph as pg
from PySide6.QtCore import Qt
from PySide6.QtGui import QPen

from paraph_desktop.look.theme import colours, font


def pen(colour: str, width: float = 1, dashed: bool = False) -> QPen:
    return pg.mkPen(colour, width=width, style=Qt.PenStyle.DashLine if dashed else Qt.PenStyle.SolidLine)


class Plot(pg.GraphicsLayoutWidget):  # type: ignore[misc]
    """A view and two axes. pyqtgraph's own plot also builds menus, which take longer than all the rest."""

    def __init__(self, name: str, across: str = "", up: str = "", *, has_axes: bool = True) -> None:
        super().__init__()
        self.setAccessibleName(name)
        self.setBackground(colours().surface)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setAntialiasing(True)
        self.ci.setContentsMargins(0, 4, 8, 0)
        self.ci.setSpacing(0)
        self.box = pg.ViewBox(enableMenu=False, enableMouse=False)
        self.ci.addItem(self.box, 0, 1)
        if has_axes:
            self.left, self.bottom = self._axis("left", up, 0, 0), self._axis("bottom", across, 1, 1)

    def _axis(self, side: str, title: str, row: int, column: int) -> pg.AxisItem:
        axis = pg.AxisItem(side, pen=pen(colours().edge), textPen=colours().quiet, linkView=self.box, maxTickLength=0)
        axis.setStyle(tickFont=font(12), maxTextLevel=0, tickTextOffset=6)
        axis.enableAutoSIPrefix(False)
        if title:
            axis.setLabel(title, color=colours().quiet)
            axis.label.setFont(font(12))
        self.ci.addItem(axis, row, column)
        return axis
