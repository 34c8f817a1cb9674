"""Line icons on a 24-unit grid, sharp at any size and in any colour."""

from functools import cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from paraph_desktop.look.theme import colours
from paraph_desktop.models.shift import Tone

RING = "M12 3a9 9 0 1 0 0 18a9 9 0 0 0 0-18z"
SHEET = "M14 3H7a2 2 0 0 0-2 2v14a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V8zM14 3v5h5"
PERSON = "M9.5 4a3.5 3.5 0 1 0 0 7a3.5 3.5 0 0 0 0-7zM3 20c0-3.5 3-6 6.5-6s6.5 2.5 6.5 6"
PATHS = {
    "paraph": "M6 21C8.5 14 10 8 11 4M4.5 7.5C9 2 19 2.5 17.5 8C16.5 11.5 11 13 8.5 12.5"
    "M3 18.5C9 15.5 15 15 15 17.5C15 20 11.5 19.5 14 17.8C16 16.5 19 16.2 21.5 16.5",
    "verify": "M12 3l7.5 2.8V12c0 4.3-3 7.4-7.5 9c-4.5-1.6-7.5-4.7-7.5-9V5.8zM8.8 12l2.3 2.3l4.2-4.6",
    "enrol": PERSON + "M19 7v6M16 10h6",
    "writers": PERSON + "M16 4.3a3.5 3.5 0 0 1 0 6.4M18.5 14.8c1.8 1 3 2.8 3 5.2",
    "queue": "M3 13l3-8h12l3 8v5a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1zM3 13h5l1.5 2.5h5L16 13h5",
    "batch": "M12 3l9 4.5l-9 4.5l-9-4.5zM3 12l9 4.5l9-4.5M3 16.5L12 21l9-4.5",
    "accounts": "M3 9l9-5l9 5zM6 12v5M10 12v5M14 12v5M18 12v5M3.5 20h17",
    "overview": "M4 20h16M7 16v-5M12 16V5M17 16V9",
    "documents": "M4 6h16a1 1 0 0 1 1 1v10a1 1 0 0 1-1 1H4a1 1 0 0 1-1-1V7a1 1 0 0 1 1-1z"
    "M6.5 10h6M12 14.5c2-2 2 1 5.5-.5",
    "audit": SHEET + "M9 13h6M9 17h4",
    "map": "M4 4v16h16M9 14h.1M12 16h.1M11 11.5h.1M16 7h.1M19 9h.1M19 5h.1",
    "showcase": "M5 4h14a2 2 0 0 1 2 2v8a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V6a2 2 0 0 1 2-2zM12 4v17M8 21h8",
    "plots": "M4 4v16h16M7 15c2-9 4-9 5.5-4s3.5 3 6.5-4",
    "dot": "M12 8a4 4 0 1 0 0 8a4 4 0 0 0 0-8zM12 9.5a2.5 2.5 0 1 0 0 5a2.5 2.5 0 0 0 0-5z"
    "M12 11a1 1 0 1 0 0 2a1 1 0 0 0 0-2z",
    "lab": "M9 3h6M10 3v6l-5.3 9.5A1.7 1.7 0 0 0 6.2 21h11.6a1.7 1.7 0 0 0 1.5-2.5L14 9V3M7 15h10",
    "settings": "M4 7h9M17 7h3M4 17h3M11 17h9M15 5a2 2 0 1 0 0 4a2 2 0 0 0 0-4zM9 15a2 2 0 1 0 0 4a2 2 0 0 0 0-4z",
    "lock": "M6 11h12a1 1 0 0 1 1 1v8a1 1 0 0 1-1 1H6a1 1 0 0 1-1-1v-8a1 1 0 0 1 1-1zM8 11V7a4 4 0 0 1 8 0v4",
    "search": "M11 4a7 7 0 1 0 0 14a7 7 0 0 0 0-14zM16 16l4.5 4.5",
    "folder": "M3 7a2 2 0 0 1 2-2h4l2 2.5h8a2 2 0 0 1 2 2V17a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2z",
    "paste": "M9 3h6v4H9zM9 5H7a2 2 0 0 0-2 2v12a2 2 0 0 0 2 2h10a2 2 0 0 0 2-2V7a2 2 0 0 0-2-2h-2",
    "scan": "M4 8V5a1 1 0 0 1 1-1h3M16 4h3a1 1 0 0 1 1 1v3M20 16v3a1 1 0 0 1-1 1h-3M8 20H5a1 1 0 0 1-1-1v-3M3 12h18",
    "pen": "M4 20l1-4.5L16.5 4a2 2 0 0 1 3.5 3.5L8.5 19zM14.5 6l3.5 3.5M13 20h7",
    "tablet": "M5 5h14a2 2 0 0 1 2 2v10a2 2 0 0 1-2 2H5a2 2 0 0 1-2-2V7a2 2 0 0 1 2-2zM7 14c3-7 3 2 6-2c1 1 2 1 4 1",
    "sample": "M11 4l1.8 5.2L18 11l-5.2 1.8L11 18l-1.8-5.2L4 11l5.2-1.8zM19 17v4M17 19h4",
    "crop": "M7 3v14h14M3 7h14v14",
    "save": "M12 4v11M7.5 10.5L12 15l4.5-4.5M5 20h14",
    "print": "M7 9V4h10v5M7 17H4V9h16v8h-3M7 14h10v6H7z",
    "play": "M8 5l11 7l-11 7z",
    "again": "M4 12a8 8 0 1 0 2.6-5.9L4 8.5M4 4v4.5h4.5",
    "next": "M5 12h14M13 6l6 6l-6 6",
    "more": "M4.5 12h1M11.5 12h1M18.5 12h1",
    "close": "M6 6l12 12M18 6L6 18",
    "tick": "M5 12.5l4.5 4.5L19 7.5",
    "minus": "M5 12h14",
    "plus": "M12 5v14M5 12h14",
    Tone.PLAIN: RING + "M12 11v5M12 8h.01",
    Tone.GOOD: RING + "M8 12.3l2.8 2.8L16 9.3",
    Tone.WARNING: "M10.5 4.4L2.8 18a1.7 1.7 0 0 0 1.5 2.5h15.4a1.7 1.7 0 0 0 1.5-2.5L13.5 4.4"
    "a1.7 1.7 0 0 0-3 0zM12 9.5v4M12 17h.01",
    Tone.BAD: "M8.3 3h7.4L21 8.3v7.4L15.7 21H8.3L3 15.7V8.3zM9 9l6 6M15 9l-6 6",
}
SIZE = 18


def pixmap(name: str, colour: str, size: int = SIZE) -> QPixmap:
    return _drawn(
        name, colour, size, max((screen.devicePixelRatio() for screen in QGuiApplication.screens()), default=1)
    )


def icon(name: str, colour: str = "") -> QIcon:
    drawn = QIcon(pixmap(name, colour or colours().quiet))
    drawn.addPixmap(pixmap(name, colour or colours().quiet), QIcon.Mode.Selected)
    drawn.addPixmap(pixmap(name, colours().faint), QIcon.Mode.Disabled)
    return drawn


@cache
def _drawn(name: str, colour: str, size: int, ratio: float) -> QPixmap:
    stroke = f'stroke="{colour}" stroke-width="{1.8 if size < 36 else 1.2}" stroke-linecap="round"'
    svg = f'<svg viewBox="0 0 24 24"><path d="{PATHS[name]}" fill="none" {stroke} stroke-linejoin="round"/></svg>'
    drawn = QPixmap(round(size * ratio), round(size * ratio))
    drawn.fill(Qt.GlobalColor.transparent)
    with QPainter(drawn) as painter:
        QSvgRenderer(QByteArray(svg.encode())).render(painter)
    drawn.setDevicePixelRatio(ratio)
    return drawn
