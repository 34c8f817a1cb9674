"""The kinds of page that the detector learns from. Sizes are pixels of its near view."""

import math

import cv2
import numpy as np
from numpy.random import Generator

from paraph.pages.view import VIEW_PIXELS, shrink
from paraph.training.detector.letters import BoxedPage
from paraph.training.detector.paper import pattern
from paraph.training.detector.sheet import Sheet
from paraph.training.detector.stock import Stock, pick


def real_letter(page: BoxedPage, stock: Stock, rng: Generator) -> Sheet:
    """A real page, on which signatures may be replaced, rubbed out or added."""
    grey = shrink(page.scan.grey, VIEW_PIXELS * rng.uniform(0.6, 1.6))
    sheet = Sheet((np.linspace(0, 1, 256) ** rng.uniform(0.7, 1.8)).astype(np.float32)[grey], stock, rng)
    for left, top, right, bottom in np.rint(page.edges * sheet.width / page.scan.grey.shape[1]).astype(int).tolist():
        if sheet.chance(0.65):
            sheet.signatures.append((left, top, right, bottom))
            continue
        sheet.light[top:bottom, left:right] = 1
        if sheet.chance(0.85):
            ink = sheet.new_signature(sheet.between(70, 170))
            sheet.sign(ink, left, (top + bottom - ink.shape[0]) / 2)
    _, _, marks, _ = cv2.connectedComponentsWithStats((sheet.light < 0.7).view(np.uint8))
    sheet.decoys += [(x, y, x + w, y + h) for x, y, w, h, _ in marks[1:].tolist() if 14 < h < 150 and 10 < w < 300]
    if sheet.chance(0.15 if sheet.signatures else 0.5):
        _sign_anywhere(sheet, sheet.between(60, 260))
    return sheet


def letter(stock: Stock, rng: Generator) -> Sheet:
    sheet = _sheet(rng.uniform(0.68, 0.82), stock, rng, patterned=0.08)
    size, left = sheet.between(5.5, 12), rng.uniform(0.06, 0.2) * sheet.width
    heading = sheet.print(
        pick([stock.logos, stock.labels], rng), rng.uniform(10, 250), rng.uniform(10, 50), sheet.between(10, 40)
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
    sheet.blot(rng.uniform(10, 50), rng.uniform(8, 25), sheet.between(20, 50))
    sheet.decoys.append(sheet.print(pick([stock.logos, stock.labels], rng), 100, 15, sheet.between(14, 32)))
    for line in range(rng.integers(4)):
        sheet.print(stock.labels, width * rng.uniform(0.3, 0.45), 12 + line * size, 0.7 * size)
    hand, real, written = sheet.between(17, 38), sheet.chance(0.4), sheet.chance(0.85)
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
            sheet.write(x, y + line * pitch - 0.9 * hand, x + rng.uniform(0, 0.45) * width, hand, real)
    if written:
        sheet.write_figure(date_x, date_y, min(hand, 22))
        sheet.write_figure(amount_x + 12, amount_y + 4, min(hand, 30))
    sheet.print(stock.digits, width * rng.uniform(0.05, 0.3), height * rng.uniform(0.88, 0.93), sheet.between(11, 18))
    for _ in range(rng.integers(4)):
        sheet.print(
            pick([stock.digits, stock.labels], rng), rng.uniform(20, 250), rng.uniform(0.56, 0.8) * height, size
        )
    if sheet.chance(0.2):
        sheet.write(70, 0.74 * height, 100, 0.8 * hand)
    x, y = width * rng.uniform(0.58, 0.8), height * rng.uniform(0.76, 0.9)
    _signing_place(sheet, x, y, sheet.between(100, 290), size)
    if sheet.chance(0.1):
        _signing_place(sheet, x - 250, y, sheet.between(100, 190), size)
    _litter(sheet)
    return sheet


def signing_area(stock: Stock, rng: Generator) -> Sheet:
    """A close view: part of a cheque, a specimen card, or just the signature."""
    sheet = _sheet(aspect := rng.uniform(0.9, 3.7), stock, rng, patterned=0.6, grain=rng.uniform(1, 3))
    length = sheet.between(0.25, 1.1) * sheet.width
    x, y = rng.uniform(0, max(1, sheet.width - length)), sheet.height * rng.uniform(0.55, 0.95)
    _signing_place(sheet, x, y, length, sheet.between(20, 50) / math.sqrt(aspect))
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
    if sheet.chance(0.92):
        sheet.sign(ink, x + rng.uniform(-0.05, 0.2) * length, y - ink.shape[0] * rng.uniform(0.65, 1.15))


def _sign_anywhere(sheet: Sheet, length: float) -> None:
    ink = sheet.new_signature(length)
    if place := sheet.free_place(ink.shape):
        sheet.sign(ink, *place)


def _litter(sheet: Sheet) -> None:
    for mark, least, most in ((sheet.stamp, 30, 90), (sheet.blot, 8, 50), (sheet.strike, 15, 300)):
        if sheet.chance(0.25):
            mark(*sheet.anywhere(), sheet.between(least, most))
    if sheet.chance(0.15):
        sheet.write_figure(*sheet.anywhere(), sheet.between(9, 22))
