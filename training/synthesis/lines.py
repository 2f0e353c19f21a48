"""Made-up lines of writing: numbers in one hand, with what stands around them on real paper."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.random import Generator

from inkwise.model.ink.grey import Grey
from inkwise.model.ink.strokes import Strokes, draw
from inkwise.model.reading.symbols import LETTER, SIGN
from inkwise.training.synthesis import forms, media, printing, scribbles
from inkwise.training.synthesis.glyphs import Hand, parse, pick, smooth, templates

HEIGHT = 40  # of a digit, in pixels
TOP = 30  # of the digits, on a strip that is two and a half times their height
RIGID_SHARE = 0.25

Glyph = Grey | Strokes
Writer = Callable[[int, Generator], Glyph]  # gives one person's way of writing a digit

# Shapes, with the rows between which they lie; a digit runs from 0 to 1.
PUNCTUATION = {
    ".": (["0,0 4,3", "0,0 5,5", "4,0 0,5 5,8 8,3 3,0", "0,0 1,2"], (0.8, 1.0)),
    ",": (["8,0 7,14 0,30", "10,0 0,28", "4,0 9,6 6,20 -4,32", "3,0 1,22"], (0.78, 0.95)),
    "-": (["0,0 20,-1 40,0", "0,3 30,0 62,-3", "0,0 14,0 28,0"], (0.38, 0.68)),
}
AFTER_AMOUNTS = ["0,0 60,0 130,-4", "0,4 16,-6 32,6 50,-4 70,2", "0,10 40,0 90,-16", "0,0 45,0"]
SIGNS = ["dollar", "euro", "hash", "equals", "equals", "percent", "asterisk", "plus"]
SLASHES = ["50,-12 0,112", "36,-10 0,110 | 56,-10 20,110", "0,28 3,31 | 0,78 3,81"]


@dataclass(frozen=True)
class WrittenLine:
    picture: Grey
    symbols: str
    centres: list[tuple[float, float]]  # of each symbol, in the picture


def synthetic_writer(rng: Generator) -> Writer:
    hand = Hand.random(rng)
    habits = [pick(rng, "digits", str(digit)) for digit in range(10)]
    return lambda digit, rng: hand.write(habits[digit], rng)


def _with_bare_ones(writer: Writer) -> Writer:
    """A mouse makes a 1 as straight as the side of a box, and only its height tells them apart."""

    def write(digit: int, rng: Generator) -> Glyph:
        lean = rng.normal(0, 0.03) * (rng.random() < 0.5)
        return [np.array([[lean, 0], [0, 1]])] if digit == 1 else writer(digit, rng)

    return write


def write_line(
    writer: Writer | None, fonts: Path | None, longest: int, rng: Generator
) -> WrittenLine:
    """In a writer's hand or, given none, in print; at most `longest` heights long."""
    symbols = _text(rng)
    is_rigid = rng.random() < RIGID_SHARE
    if writer and is_rigid:
        symbols = f"1{symbols}" if symbols[0].isdigit() and rng.random() < 0.25 else symbols
        writer = _with_bare_ones(writer)
        symbols = "".join("1" if s.isdigit() and rng.random() < 0.2 else s for s in symbols)
    pen, font_seed = rng.uniform(0.035, 0.12), int(rng.integers(2**31))
    narrowing = float(np.exp(rng.normal(-0.05, 0.16)))
    spacing = rng.choice([rng.uniform(-0.08, 0.06), rng.uniform(0.05, 0.3), rng.uniform(0.3, 0.7)],
                         p=(0.25, 0.6, 0.15))  # fmt: skip
    is_joined, is_boxed = rng.random() < 0.16, rng.random() < 0.05 and symbols.isdigit()
    unevenness, drift = rng.uniform(0.02, 0.13) * bool(writer), rng.normal(0, 0.025)
    strip = np.zeros((TOP * 2 + HEIGHT, (longest + 5) * HEIGHT), np.uint8)
    pitch, end, centres = rng.uniform(0.95, 1.35) * HEIGHT, TOP, []
    previous: tuple[Grey, int, int] | None = None
    for place, symbol in enumerate(symbols):
        if writer:
            size = float(np.exp(rng.normal(0, unevenness)))
            size *= rng.uniform(0.65, 1) if symbol == "0" and place and rng.random() < 0.3 else 1
            is_last = not any(map(str.isdigit, symbols[place:]))
            glyph, row = _handwritten(symbol, writer, size, narrowing, pen, is_last, rng)
        else:
            glyph, row = _printed(symbol, fonts, font_seed, rng)
        y = int(TOP + HEIGHT * (row + rng.normal(0, unevenness / 2) + drift * end / HEIGHT))
        y = int(np.clip(y, 0, len(strip) - len(glyph)))
        gap = spacing + rng.normal(0, 0.06) * bool(writer)
        if not (symbol.isdigit() and symbols[place - 1].isdigit()) or not writer:
            gap = max(gap, rng.uniform(0.07, 0.2))
        elif "1" in symbols[max(0, place - 1) : place + 1]:
            gap = max(gap, rng.uniform(0.04, 0.2))
        x = _slide(strip, glyph, y, end) + int(gap * HEIGHT)
        if is_boxed:
            x = int(TOP + pitch * (place + 0.5 + rng.normal(0, 0.05)) - glyph.shape[1] / 2)
        if place and x + glyph.shape[1] > TOP + longest * HEIGHT:
            symbols = symbols[:place]
            break
        area = strip[y : y + len(glyph), x : x + glyph.shape[1]]
        np.maximum(area, glyph[:, : area.shape[1]], out=area)
        is_pair = previous and writer and symbols[place - 1 : place + 1].isdigit()
        if is_pair and previous and is_joined and not is_boxed and rng.random() < 0.7:
            _join(strip, previous, (glyph, x, y), symbols[place - 1], pen, rng)
        previous, end = (glyph, x, y), x + glyph.shape[1]
        centres.append((x + glyph.shape[1] / 2, y + len(glyph) / 2))
    slant = rng.normal(0.05, 0.17) * (not is_boxed and not is_rigid) * bool(writer)
    shear = np.array([[1, -slant, slant * len(strip) / 2], [0, 1, 0]])
    strip = cv2.warpAffine(strip, shear, (end + TOP + int(is_boxed * pitch / 2), len(strip)))
    boxes = TOP + pitch * np.arange(len(symbols) + 1) if is_boxed else None
    picture = forms.on_any_form(strip, (TOP, TOP + HEIGHT), boxes, fonts, rng)
    return WrittenLine(picture, symbols, [tuple(shear @ (x, y, 1)) for x, y in centres])


def _text(rng: Generator) -> str:
    def digits(count: int) -> str:
        drawn = rng.integers(10, size=count)
        if rng.random() < 0.2:  # round amounts
            drawn[rng.integers(count) :] = 0
        return "".join(map(str, drawn))

    kind = rng.random()
    if kind < 0.07:
        return LETTER * rng.choice([1, 1, 2, 3, 4, 5, 6])
    text = digits(rng.choice(9, p=(0.12, 0.08, 0.1, 0.14, 0.15, 0.14, 0.11, 0.09, 0.07)) + 1)
    if kind < 0.37:
        for _ in range(1 + (rng.random() < 0.2)):
            at = int(rng.integers(rng.random() > 0.06, min(5, len(text)) + 1))
            if text[max(0, at - 1) : at + 1].isdigit():
                between = rng.choice([".", ",", "-", SIGN, LETTER], p=(0.5, 0.4, 0.04, 0.04, 0.02))
                text = text[:at] + between + text[at:]
    before = rng.choice(["", "-", SIGN, LETTER * 2], p=(0.81, 0.11, 0.07, 0.01))
    if rng.random() < 0.25:
        text = text[: rng.integers(2, 7)]
        text += rng.choice(["-", ".-", ".", SIGN, f".{SIGN}", ",-", "--", LETTER],
                           p=(0.3, 0.27, 0.1, 0.17, 0.05, 0.04, 0.04, 0.03))  # fmt: skip
    return before + text


def _handwritten(
    symbol: str, writer: Writer, size: float, narrowing: float, pen: float, is_last: bool,
    rng: Generator,
) -> tuple[Grey, float]:  # fmt: skip
    """A glyph, and the row of its top."""
    hand = Hand.random(rng)
    if symbol in PUNCTUATION:
        shapes, rows = PUNCTUATION[symbol]
        if symbol == "-" and is_last:
            shapes, rows = AFTER_AMOUNTS, (0.3, 0.95)
        shape = parse(shapes[rng.integers(len(shapes))])
        strokes = Hand(slant=hand.slant, sloppiness=0.006).write(shape, rng)
        height = np.ptp(np.concatenate(strokes)[:, 1]) * rng.uniform(0.8, 1.3)
        pen *= rng.uniform(1, 1.5) if symbol == "." else 1
        return _inked(strokes, height, 1, max(pen, 0.06)), rng.uniform(*rows)
    if symbol.isdigit():
        glyph = writer(int(symbol), rng)
    elif symbol == LETTER:
        is_letter = rng.random() < 0.8
        glyph = hand.write(pick(rng, "letters"), rng) if is_letter else scribbles.non_digit(rng)
        size *= rng.uniform(0.6, 1)
    elif rng.random() < 0.3:
        glyph = hand.write(parse(SLASHES[rng.integers(len(SLASHES))]), rng)
        size *= np.ptp(np.concatenate(glyph)[:, 1]) * 1.1
    else:
        glyph = hand.write(templates("signs")[SIGNS[rng.integers(len(SIGNS))]], rng)
        size *= np.ptp(np.concatenate(glyph)[:, 1]) * rng.uniform(0.6, 1)
    return _inked(glyph, size, narrowing, pen), (1 - size) * rng.uniform(0.2, 1)


def _inked(glyph: Glyph, height: float, narrowing: float, pen: float) -> Grey:
    """Light on black and cut to its ink; `height` is a share of a digit's."""
    if isinstance(glyph, list):
        strokes = [stroke * (narrowing, 1) for stroke in glyph]
        wide, high = np.ptp(np.concatenate(strokes), axis=0) + 1e-6
        longest = np.clip(HEIGHT * height * max(1, wide / high), 1, 1.5 * HEIGHT)
        # Drawn at twice the size, because OpenCV's pens come in whole pixels.
        large = 255 - draw(strokes, round(2 * longest), pen * HEIGHT / longest, 2 / longest)
        return media.cropped(large, max(2, round(longest + pen * HEIGHT)))
    zoom = min(HEIGHT * height / len(glyph), 1.5 * HEIGHT / max(glyph.shape))
    size = (max(2, round(glyph.shape[1] * zoom * narrowing)), max(2, round(len(glyph) * zoom)))
    return cv2.resize(glyph, size, interpolation=cv2.INTER_AREA if zoom < 1 else cv2.INTER_CUBIC)


def _printed(symbol: str, fonts: Path | None, font_seed: int, rng: Generator) -> tuple[Grey, float]:
    letters = f"{printing.LETTERS[:-6]}aeeiinstgbBDG"
    choices = {LETTER: letters, SIGN: "$#=/*:%+"}.get(symbol, symbol)
    character = choices[rng.integers(len(choices))]
    available = printing.fonts_in(fonts)
    font = available[font_seed % len(available)]
    (_, top, _, bottom), own_top = font.getbbox("8"), font.getbbox(character)[1]
    glyph = printing.in_font(character, font)
    _, _, width, height = cv2.boundingRect((glyph > 40).view(np.uint8))
    longest = np.clip(max(width, height) * HEIGHT / (bottom - top), 2, 1.5 * HEIGHT)
    return media.cropped(glyph, int(longest)), (own_top - top) / (bottom - top)


def _slide(strip: Grey, glyph: Grey, y: int, end: int) -> int:
    """The column at which the glyph, moved leftwards, would touch the writing so far."""
    start = max(0, end - HEIGHT // 4)
    behind, ahead = strip[y : y + len(glyph), start:end] > 100, glyph > 100
    rows = behind.any(axis=1) & ahead.any(axis=1)
    room = (behind[:, ::-1].argmax(axis=1) + ahead.argmax(axis=1))[rows].min(initial=HEIGHT // 6)
    return end - min(int(room), glyph.shape[1] // 3)


def _join(
    strip: Grey, left: tuple[Grey, int, int], right: tuple[Grey, int, int], symbol: str, pen: float,
    rng: Generator,
) -> None:  # fmt: skip
    """The line that a pen leaves when it is not lifted between two digits."""

    def nearest_ink(glyph: Grey, x: int, y: int, across: float, down: float) -> np.ndarray:
        points = np.argwhere(glyph >= glyph.max() / 2)[:, ::-1]
        target = np.multiply(glyph.shape[::-1], (across, down))
        return points[np.square(points - target).sum(axis=1).argmin()] + (x, y)

    leaves_at = {"0": 0.05, "5": 0, "8": 0.05, "2": 1, "4": 0.6, "6": 0.6, "7": 0.5}.get(symbol)
    if leaves_at is not None:
        start, end = nearest_ink(*left, 0.9, leaves_at), nearest_ink(*right, 0.25, 0.05)
        curve = smooth(np.array([start, (start + end) / 2 + (0, rng.normal(1, 2.5)), end]))
        thickness = max(1, round(pen * HEIGHT * 0.6))
        cv2.polylines(strip, [curve.round().astype(np.int32)], False, 230, thickness, cv2.LINE_AA)
