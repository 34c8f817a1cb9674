"""Which characters a font file can draw, from its `cmap` table."""

import mmap
import struct
from bisect import bisect_right
from collections.abc import Iterator
from functools import cache
from pathlib import Path

UNICODE_MAPS = ((3, 10), (0, 4), (3, 1), (0, 3))  # platform and encoding, the widest first
OUTLINES = {b"glyf", b"CFF ", b"CFF2"}  # a font of bitmaps, as for emoji, cannot be drawn at every size


def covers(font: Path, text: str) -> bool:
    edges = _edges(font)
    return all(bisect_right(edges, ord(character)) % 2 for character in text)


@cache
def _edges(font: Path) -> list[int]:
    """Where each range of characters starts and stops, in turn. A damaged font has none."""
    try:
        with font.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as data:
            return sorted(edge for span in _ranges(_character_map(data)) for edge in span)
    except (OSError, ValueError, LookupError, struct.error):
        return []


def _character_map(data: mmap.mmap) -> bytes:
    """Of a collection's first font, which is the one that Kivy opens."""
    start = struct.unpack_from(">I", data, 12)[0] if data[:4] == b"ttcf" else 0
    [count] = struct.unpack_from(">H", data, start + 4)
    records = struct.iter_unpack(">4s4xII", data[start + 12 : start + 12 + 16 * count])
    tables = {tag: slice(offset, offset + length) for tag, offset, length in records}
    if not OUTLINES & tables.keys() or any(table.stop > len(data) for table in tables.values()):
        raise ValueError("no whole outlines")
    cmap = data[tables[b"cmap"]]
    [count] = struct.unpack_from(">H", cmap, 2)
    offsets = {tuple(kind): offset for *kind, offset in struct.iter_unpack(">HHI", cmap[4 : 4 + 8 * count])}
    return [cmap[offsets[kind] :] for kind in UNICODE_MAPS if kind in offsets][0]  # noqa: RUF015


def _ranges(table: bytes) -> Iterator[tuple[int, int]]:
    """Formats 12 and 4. Glyph 0 is the box."""
    layout, doubled = struct.unpack_from(">H4xH", table)
    if layout == 12:
        [count] = struct.unpack_from(">I", table, 12)
        for first, last, glyph in struct.iter_unpack(">III", table[16 : 16 + 12 * count]):
            yield first + (glyph == 0), last + 1
    elif layout == 4:
        for segment in range(0, doubled - 2, 2):  # the last one only marks the end
            places = (14 + segment, 16 + doubled + segment, 16 + 3 * doubled + segment)
            last, first, offset = (struct.unpack_from(">H", table, place)[0] for place in places)
            if offset:
                glyphs = struct.unpack_from(f">{last + 1 - first}H", table, places[2] + offset)
                yield from ((code, code + 1) for code, glyph in enumerate(glyphs, first) if glyph)
            else:
                yield first, last + 1
