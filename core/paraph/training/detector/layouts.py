"""The kinds of page that the detector learns from. Sizes are pixels of its near view."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from paraph.pages.view import VIEW_PIXELS, shrink
from paraph.training.detector.capture import pattern
from paraph.training.detector.sheet import Sheet
from paraph.training.materials.cutouts import pick, resize
from paraph.training.materials.real_pages import BoxedPage
from paraph.training.materials.stock import Stock


def real_page(page: BoxedPage, stock: Stock, rng: Generator) -> Sheet:
    """A real page, on which signatures may be replaced, rubbed out or added."""
    replaced = rng.random() < 0.55
    grey = shrink((page.unsigned() if replaced else page.scan).grey, VIEW_PIXELS * rng.uniform(0.65, 1.5))
    sheet = Sheet((np.linspace(0, 1, 256) ** rng.uniform(0.7, 1.8)).astype(np.float32)[grey], stock, rng)
    for left, top, right, bottom in (page.edges * sheet.width / page.scan.grey.shape[1]).tolist():
        if not replaced:
            sheet.signatures.append((left, top, right, bottom))
        elif sheet.chance(0.8):
            ink = sheet.new_signature(math.hypot(right - left, bottom - top) * sheet.between(0.6, 1.5))
            sheet.sign(ink, left + rng.uniform(-15, 15), (top + bottom - ink.shape[0]) / 2 + rng.uniform(-8, 12))
        if sheet.chance(0.1):
            sheet.stamp(rng.uniform(left, right), rng.uniform(top, bottom), sheet.between(50, 130))
    _, _, marks, _ = cv2.connectedComponentsWithStats((sheet.light < 0.7).view(np.uint8))
    sheet.decoys += [(x, y, x + w, y + h) for x, y, w, h, _ in marks[1:].tolist() if 14 < h < 150 and 10 < w < 300]
    if sheet.width < 1.5 * sheet.height and sheet.chance(0.1 if sheet.signatures else 0.4):  # but not on a cheque
        _sign_anywhere(sheet, sheet.between(60, 260))
    return sheet


def letter(stock: Stock, rng: Generator) -> Sheet:
    sheet = _sheet(rng.uniform(0.68, 0.82), stock, rng, patterned=0.08)
    size, left = sheet.between(5.5, 12), rng.uniform(0.06, 0.2) * sheet.width
    heading = sheet.print(
        pick([stock.wordmarks, stock.logos, stock.labels], rng),
        rng.uniform(10, 250),
        rng.uniform(10, 50),
        sheet.between(10, 40),
    )
    sheet.decoys.append(heading)
    y = rng.uniform(70, 130)
    for _ in range(rng.integers(5)):
        y = sheet.print(stock.labels, left, y, size)[3] + 0.5 * size
    y = _paragraphs(sheet, left, y + 2 * size, rng.uniform(0.35, 0.8) * sheet.height, size)
    columns = [left, sheet.width * rng.uniform(0.52, 0.62)]
    for x in columns if sheet.chance(0.15) else [pick(columns, rng)]:
        sheet.print(stock.closings, x, y + size, size)
        ink = sheet.new_signature(sheet.between(65, 190))
        gap = ink.shape[0] * rng.uniform(0.5, 1.3)
        if sheet.chance(0.9):
            sheet.sign(ink, x + rng.uniform(-20, 20), y + 2 * size + (gap - ink.shape[0]) / 2)
        if sheet.chance(0.25):
            sheet.rule(x, y + 2 * size + gap - 2, x + 150, y + 2 * size + gap - 2)
        for line in range(rng.integers(4)):
            sheet.print(stock.captions, x, y + (2 + 1.4 * line) * size + gap, size)
    if sheet.chance(0.3):
        _paragraphs(sheet, left, min(y + 150, sheet.height - 30), sheet.height - 15, 0.8 * size)
    if sheet.chance(0.3):
        x = sheet.width * rng.uniform(0.1, 0.8)
        sheet.write(x, rng.uniform(5, 60), x + rng.uniform(0, 100), sheet.between(10, 24))
    if sheet.chance(0.15):
        x = sheet.width * rng.uniform(0.05, 0.4)
        for line in range(rng.integers(2, 5)):
            sheet.write(x, sheet.height - 25 - 22 * line, x + rng.uniform(150, 250), 18, real=sheet.chance(0.5))
    if sheet.chance(0.12):
        _sign_anywhere(sheet, sheet.between(60, 240))
    _litter(sheet)
    return sheet


def form(stock: Stock, rng: Generator) -> Sheet:
    sheet = _sheet(pick([0.71, 0.77, 1.41], rng), stock, rng, patterned=0.2)
    size, y, pitch = sheet.between(6, 11), rng.uniform(30, 80), rng.uniform(22, 45)
    sheet.print(stock.labels, rng.uniform(20, 200), 12, 1.8 * size)
    end, boxed, written = rng.uniform(0.45, 0.8) * sheet.height, sheet.chance(0.5), sheet.chance(0.75)
    while y < end:
        x = sheet.print(stock.labels, 30, y + 0.4 * pitch, size)[2] + 8
        sheet.rule(x, y + (0 if boxed else 0.8 * pitch), sheet.width - 30, y + 0.8 * pitch)
        if written and sheet.chance(0.55):
            sheet.write(x + 8, y + 0.15 * pitch, x + rng.uniform(0, 200), pitch * rng.uniform(0.4, 0.75))
        elif written:
            sheet.write_figure(x + 8, y + 0.2 * pitch, pitch * rng.uniform(0.35, 0.6))
        y += pitch
    y = _paragraphs(sheet, 30, y + 5, y + rng.uniform(0, 50), size) + rng.uniform(45, 80)
    first, second = rng.permutation([0.08, 0.56]) * sheet.width
    _signing_place(sheet, first, y, sheet.between(70, 190), size)
    if sheet.chance(0.2):
        _signing_place(sheet, second, y, sheet.between(70, 170), size)
    else:
        sheet.rule(second, y, second + 130, y)
        sheet.write_figure(second + 10, y - 20, sheet.between(11, 20))
    _litter(sheet)
    return sheet


def cheque(stock: Stock, rng: Generator) -> Sheet:
    sheet = _sheet(rng.uniform(1.9, 2.6), stock, rng, patterned=0.8)
    width, height, size = sheet.width, sheet.height, sheet.between(8, 15)
    sheet.logo(rng.uniform(10, 50), rng.uniform(8, 25), sheet.between(20, 60))
    if sheet.chance(0.3):
        _border(sheet)
    if sheet.chance(0.4):
        sheet.code(width * pick([rng.uniform(0.94, 0.98), rng.random()], rng), rng.uniform(0.3, 0.6) * height, 60)
    sheet.decoys.append(
        sheet.print(pick([stock.wordmarks, stock.logos, stock.labels], rng), 100, 15, sheet.between(14, 32))
    )
    for line in range(rng.integers(4)):
        sheet.print(stock.labels, width * rng.uniform(0.3, 0.45), 12 + line * size, 0.7 * size)
    writer, real, written = sheet.between(17, 42), sheet.chance(0.55), sheet.chance(0.85)
    date_x, date_y = width * rng.uniform(0.68, 0.8), height * rng.uniform(0.04, 0.14)
    for cell in range(8 * sheet.chance(0.5)):
        sheet.rule(date_x + 19 * cell, date_y, date_x + 19 * cell + 19, date_y + 22)
    y, pitch = height * rng.uniform(0.24, 0.34), height * rng.uniform(0.085, 0.13)
    amount_x, amount_y = width * rng.uniform(0.72, 0.8), y + pitch * rng.uniform(-0.3, 1.3)
    sheet.rule(amount_x, amount_y, width - 20, amount_y + 36)
    for line in range(rng.integers(2, 4)):
        x = sheet.print(stock.labels, 25, y + line * pitch - size, size)[2]
        sheet.rule(min(x, 200), y + line * pitch, amount_x - 15, y + line * pitch)
        if not written:
            sheet.print(stock.captions, x + 20, y + line * pitch - 1.4 * size, 1.2 * size)
        elif line < 2 or sheet.chance(0.4):
            x = min(x, 200) + rng.uniform(5, 70)
            sheet.write(x, y + line * pitch - 0.9 * writer, x + rng.uniform(0, 0.45) * width, writer, real)
    if written:
        sheet.write_figure(date_x, date_y, min(writer, 22))
        sheet.write_figure(amount_x + 12, amount_y + 4, min(writer, 30))
    sheet.print(stock.digits, width * rng.uniform(0.05, 0.3), height * rng.uniform(0.88, 0.93), sheet.between(11, 18))
    for _ in range(rng.integers(4)):
        sheet.print(
            pick([stock.digits, stock.labels], rng), rng.uniform(20, 250), rng.uniform(0.56, 0.8) * height, size
        )
    x, y = width * rng.uniform(0.55, 0.86), height * rng.uniform(0.7, 0.88)
    length = sheet.between(55, min(290, 1.2 * (width - x)))
    _signing_place(sheet, x, y, length, size)
    if sheet.chance(0.15):
        _signing_place(sheet, x - (other := sheet.between(70, 190)) - rng.uniform(20, 80), y, other, size)
    elif sheet.chance(0.45):  # what the cheque is for
        start = min(sheet.print(stock.labels, 25, y - size, size)[2], 90)
        sheet.rule(start, y, 0.45 * width, y)
        sheet.write(start + 10, y - 0.9 * writer, rng.uniform(0.1, 0.28) * width, writer, real)
    _litter(sheet)
    return sheet


def card(stock: Stock, rng: Generator) -> Sheet:
    """A specimen card: a few fields filled in by hand, over rows of signatures with or without a grid."""
    sheet = _sheet(pick([0.71, 0.71, 0.77, 1.41, 1.6], rng), stock, rng, patterned=0.12)
    size, y = sheet.between(6, 12), rng.uniform(8, 30)
    if sheet.chance(0.4):
        sheet.logo(rng.uniform(10, 60), y, sheet.between(14, 36))
    for _ in range(pick([0, 1, 1, 2, 3], rng)):
        x = sheet.print(stock.labels, rng.uniform(0.05, 0.55) * sheet.width, y + 8, size)[2] + 5
        sheet.rule(x, y + 9 + size, x + rng.uniform(100, 220), y + 9 + size)
        if sheet.chance(0.5):
            sheet.write(x + 8, y, x + rng.uniform(0, 90), sheet.between(10, 20))
        else:
            sheet.write_figure(x + 8, y + 4, sheet.between(8, 16))
        y += size + rng.uniform(14, 24)
    columns, rows = pick([(1, 2), (1, 3), (1, 5), (2, 1), (2, 2), (2, 3), (2, 4), (2, 5), (2, 6), (3, 2), (3, 4)], rng)
    left = rng.uniform(0.03, 0.14) * sheet.width
    across, down = (sheet.width - 2 * left) / columns, (sheet.height * rng.uniform(0.85, 0.97) - y - 10) / rows
    ruling, tone, weight = (
        pick(["grid", "grid", "grid", "lines", "none"], rng),
        rng.uniform(0, 0.4),
        pick([1, 1, 2, 3], rng),
    )
    length, captioned = min(across, 2.5 * down, 330) * rng.uniform(0.3, 0.9), sheet.chance(0.3)
    for row, column in np.ndindex(rows, columns):
        x0, y0 = round(left + column * across), round(y + 10 + row * down)
        x1, y1 = round(x0 + across), round(y0 + down)
        if ruling == "grid":
            cv2.rectangle(sheet.light, (x0, y0), (x1, y1), (tone,), weight)
        elif ruling == "lines":
            sheet.rule(x0 + 8, y1 - 0.25 * down, x1 - 8, y1 - 0.25 * down)
        if captioned:
            sheet.print(stock.captions, x0 + 6, y1 - size - 3, 0.8 * size)
        if sheet.chance(0.9):
            ink = sheet.new_signature(length * rng.uniform(0.85, 1.1))
            ink = resize(ink, min(len(ink), 0.9 * down))
            spare = np.array([across, down]) - ink.shape[::-1]
            sheet.sign(ink, *([x0, y0] + spare * rng.uniform(0.2, 0.8, 2)))
    return sheet


def signing_area(stock: Stock, rng: Generator) -> Sheet:
    """A close view: part of a cheque, one box of a form, or just the signature."""
    sheet = _sheet(aspect := rng.uniform(0.9, 3.7), stock, rng, patterned=0.45, grain=rng.uniform(1, 3))
    sheet.close, size = True, sheet.between(18, 50) / math.sqrt(aspect)
    y = sheet.height * rng.uniform(0.55, 0.95)
    if aspect > 2 and sheet.chance(0.12):
        for x in (0.03, 0.56):
            _signing_place(sheet, x * sheet.width, y, rng.uniform(0.25, 0.38) * sheet.width, size)
        return sheet
    length = sheet.between(0.3, 1.1) * sheet.width
    _signing_place(sheet, rng.uniform(0, max(1, sheet.width - length)), y, length, size)
    if sheet.chance(0.2):
        pick([sheet.code, sheet.logo], rng)(*sheet.anywhere(), sheet.between(60, 260))
    for _ in range(pick([0, 0, 0, 1, 3], rng)):
        sheet.print(pick([stock.labels, stock.digits, pick(stock.prose, rng)], rng), *sheet.anywhere(), size)
    return sheet


def plain_sheet(stock: Stock, rng: Generator) -> Sheet:
    sheet = _sheet(pick([0.71, 0.75, 1.33, 1.41, 1.78], rng), stock, rng, patterned=0.15)
    for _ in range(pick([0, 1, 1, 1, 1, 2, 3], rng)):
        _sign_anywhere(sheet, sheet.between(45, 300))
    _litter(sheet)
    return sheet


def _sheet(aspect: float, stock: Stock, rng: Generator, patterned: float, grain: float = 1) -> Sheet:
    height = math.sqrt(VIEW_PIXELS / aspect)
    sheet = Sheet(np.ones((round(height), round(height * aspect)), np.float32), stock, rng)
    if sheet.chance(patterned):
        pattern(sheet, grain)
    return sheet


def _paragraphs(sheet: Sheet, left: float, y: float, end: float, size: float) -> float:
    lines, leading = pick(sheet.stock.prose, sheet.rng), sheet.rng.uniform(1.15, 1.9)
    while y < end:
        ink, last = pick(lines, sheet.rng), sheet.chance(0.2)
        length = (sheet.width - 2 * left) * (sheet.rng.uniform(0.2, 1) if last else 1)
        sheet.paste(ink[:, : round(length * ink.shape[0] / size)], left, y, size, 1)
        y += size * leading * (1 + last)
    return y


def _signing_place(sheet: Sheet, x: float, y: float, length: float, size: float) -> None:
    """A line, a box or neither, with captions; mostly signed. `y` is the line's."""
    rng, ink = sheet.rng, sheet.new_signature(length)
    top = y - max(ink.shape[0] * rng.uniform(0.8, 1.3), 2 * size)
    if sheet.chance(0.55):
        sheet.rule(x - 10, top if sheet.chance(0.35) else y, x + length * rng.uniform(0.9, 1.4), y)
    for line in range(pick([0, 1, 1, 2], rng)):
        sheet.print(sheet.stock.captions, x + rng.uniform(0, 0.4) * length, y + 3 + 1.4 * line * size, size)
    if sheet.chance(0.25):
        sheet.print(sheet.stock.labels, x, top - size, size)
    if sheet.chance(0.88):
        sheet.sign(ink, x + rng.uniform(-0.05, 0.2) * length, y - ink.shape[0] * rng.uniform(0.55, 1.15))
    if sheet.chance(0.22):
        sheet.stamp(x + rng.uniform(0, 1) * length, rng.uniform(top, y), length * sheet.between(0.45, 1.1))


def _border(sheet: Sheet) -> None:
    """A plain or ornamental frame."""
    inset, weight = round(sheet.between(3, 16)), round(sheet.between(1, 9))
    frame = np.zeros(sheet.light.shape, np.uint8)
    cv2.rectangle(frame, (inset, inset), (sheet.width - inset, sheet.height - inset), (255,), weight)
    sheet.paste(frame * (sheet.rng.random(frame.shape) > pick([0, 0.3], sheet.rng)), 0, 0, sheet.height)


def _sign_anywhere(sheet: Sheet, length: float) -> None:
    ink = sheet.new_signature(length)
    if place := sheet.free_place(ink.shape):
        sheet.sign(ink, *place)


def _litter(sheet: Sheet) -> None:
    for mark, least, most in (
        (sheet.stamp, 40, 130),
        (sheet.logo, 8, 50),
        (sheet.code, 20, 70),
        (sheet.strike, 15, 300),
    ):
        if sheet.chance(0.2):
            mark(*sheet.anywhere(), sheet.between(least, most))
    if sheet.chance(0.15):
        sheet.write_figure(*sheet.anywhere(), sheet.between(9, 22))
