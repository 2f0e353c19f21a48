"""Where people write: in tables, along lines, and in one field that is cut out of a form."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from inkwise.model.reading.alphabet import has_numerals
from inkwise.training.synthesis.scenes import paper
from inkwise.training.synthesis.scenes.canvas import Canvas, Point, Ruling
from inkwise.training.synthesis.scribe import Kind, Scribe
from inkwise.training.synthesis.texts import one_of
from inkwise.training.synthesis.writing import Writing

CELL_KINDS: dict[Kind, float] = {"digit": 3, "score": 3.5, "measurement": 3, "number": 0.7}
CELL_WIDTHS: dict[Kind, tuple[float, float]] = {
    "digit": (1, 3.2),
    "score": (1.35, 4),
    "measurement": (2.6, 6),
    "number": (5, 9),
}
EMPTY_COMB_SHARE, BLANK_SHARE = 0.25, 0.05
MIXES: list[dict[Kind, float]] = [
    {"number": 10, "comb": 0.9, "mark": 0.5},
    {"number": 5, "measurement": 3, "score": 2, "word": 3, "mark": 0.5, "comb": 0.5},
    {"number": 3, "measurement": 1, "word": 6},
    {"digit": 10, "mark": 1},
    {"digit": 5, "score": 1},
    {"score": 3, "measurement": 6, "digit": 1},
]


def table(canvas: Canvas, scribe: Scribe, height: float, rng: Generator) -> None:
    """Rule at least two rows, since one row of single digits is a comb and holds one number."""
    kind: Kind = one_of(CELL_KINDS, rng)
    pitch = height * np.exp(rng.uniform(np.log(1.08), np.log(3.3)))
    narrowest, widest = np.log(CELL_WIDTHS[kind])
    widths = height * np.exp(rng.uniform(narrowest, widest, int(rng.choice([1, 1, 3]))))
    columns = _edges(canvas.width, rng.choice(widths, 60), 1, rng)
    rows = _edges(canvas.height, pitch * rng.uniform(0.93, 1.07, 60), 2, rng)
    if rng.random() < 0.2:  # From afar, a whole small table must not pass for a digit.
        columns, rows = columns[: rng.integers(2, 8)], rows[: rng.integers(3, 9)]
    ruling = Ruling.of_table(height, rng)
    level = replace(ruling, dash=max(3, height * 0.25)) if rng.random() < 0.1 else ruling
    filled = rng.uniform(0.15, 1.4)
    printed_share = one_of({0: 5, 0.3: 3, 0.8: 1}, rng)
    has_labels, type_height = rng.random() < 0.3, min(height * rng.uniform(0.5, 1.25), 0.75 * pitch)
    for top, bottom in pairwise(rows):
        is_heading = rng.random() < printed_share
        if rng.random() < (0.25 if is_heading else 0.01) and pitch > 1.4 * height:
            layer, shade = (canvas.band, 255) if rng.random() < 0.5 else (canvas.print, 50)
            canvas.fill(layer, (columns[0], top), (columns[-1], bottom), shade)
        for left, right in pairwise(columns):
            is_printed = is_heading or (has_labels and left == columns[0])
            if rng.random() > (0.9 if is_printed else filled):
                continue
            own: Kind = one_of({kind: 12, "word": 4 if is_printed else 0.6, "mark": 0.5}, rng)
            writing = scribe.write(own, is_printed)
            size = type_height if is_printed else height * np.exp(rng.normal(0, 0.1))
            room = (right - left) * rng.uniform(0.82, 1)
            squeeze = float(np.clip(room / (writing.aspect * size), 0.75, 1))
            fitted = min(size, room / (writing.aspect * squeeze), 1.05 * (bottom - top))
            if fitted > 0.55 * size:
                slack = np.array([room - writing.aspect * fitted * squeeze, bottom - top - fitted])
                shift = (slack + np.array([0, 0.25 * fitted])) * rng.normal(0, 0.22, 2).clip(
                    -0.5, 0.6
                )
                shift *= 0.3 if is_printed else 1
                centre = (left + right) / 2 + shift[0], (top + bottom) / 2 + shift[1]
                canvas.put(writing, centre, fitted, squeeze, _tilt(writing, rng))
    for y in rows:
        canvas.rule((columns[0], y), (columns[-1], y), level)
    for x in columns:
        canvas.rule((x, rows[0]), (x, rows[-1]), ruling)


def lines(canvas: Canvas, scribe: Scribe, height: float, rng: Generator) -> None:
    mix = MIXES[rng.integers(len(MIXES))]
    pitch = height * one_of({rng.uniform(0.85, 1.3): 2, rng.uniform(1.3, 3.4): 5}, rng)
    y = rng.uniform(0, min(pitch + height, canvas.height))
    paper.rule(canvas, height, pitch, y + height * rng.uniform(0.35, 0.7), rng)
    if rng.random() < BLANK_SHARE:
        return
    printed_share = one_of({0: 6, 0.35: 3, 0.9: 1.2}, rng)
    sparseness = one_of({0: 3, 0.25: 2, 0.7: 1.5}, rng)
    variety = 0.35 if pitch > 2 * height and rng.random() < 0.3 else 0.08
    is_jotted = pitch > 2.5 * height and rng.random() < 0.25  # Each entry then has its own slope.
    type_size = min(rng.uniform(0.55, 1.3), 0.85 * pitch / height)  # Size must not give print away.
    indent = rng.uniform(-height, 0.3 * canvas.width)
    right, bottom = canvas.width + 0.0, canvas.height + height / 2
    if rng.random() < 0.3:  # It is a short list or a column, with empty paper around it.
        indent = max(height / 2, rng.random() * (canvas.width - 3 * height))
        right = indent + height * rng.choice([1, 1, 4, 8])
        bottom = min(bottom, y + pitch * rng.integers(1, 9))
    while y < bottom:
        x, last = indent + rng.normal(0, 0.4 * height), None
        while x < right and rng.random() > sparseness * (1 if last else 0.6):
            # Print comes in runs.
            is_printed = rng.random() < (0.7 if last and last.is_printed else printed_share)
            kind = one_of(mix, rng)
            kind = "word" if is_printed and (kind == "comb" or rng.random() < 0.6) else kind
            if kind == "comb" and pitch < 1.8 * height:
                continue
            writing = scribe.write(kind, is_printed)
            size = height * (type_size if is_printed else np.exp(rng.normal(0, variety)))
            x += _gap(last, writing, rng) * max(size, height)
            width = writing.aspect * size
            centre = (
                x + width / 2,
                y + rng.normal(0, 0.08 * (pitch - 0.8 * height)) * (not is_printed),
            )
            slope = rng.uniform(-1, 1) * min(0.5, 1.3 / writing.aspect) * is_jotted
            x = _put_with_comb(canvas, writing, centre, size, rng, slope * (writing.aspect > 1.5))
            if last and last.is_printed and not is_printed and rng.random() < 0.6:
                paper.leader(canvas, x - width - height, x + 3 * height, centre[1], size, rng)
            elif is_printed and rng.random() < 0.12:
                start, x = x + 0.2 * height, x + height * rng.uniform(2, 9)
                paper.leader(canvas, start, x, centre[1], size, rng)
            last = writing
        y += pitch


def field(scribe: Scribe, height: float, rng: Generator) -> Canvas:
    """Return a canvas that one entry all but fills, perhaps with the rims of its neighbours."""
    kinds: dict[Kind, float] = {
        **{"number": 44, "amount": 22, "measurement": 24, "score": 4},
        **{"digit": 6, "word": 9, "comb": 4, "mark": 2},
    }
    kind = one_of(kinds, rng)
    writing = scribe.write(kind, kind != "comb" and rng.random() < 0.07)
    width, looseness = writing.aspect * height, one_of({0.15: 2, 0.5: 4, 1.1: 3.5}, rng)
    above, below, before, after = height * rng.uniform(-0.04, looseness * np.array([1, 1, 1.6, 2]))
    shape = max(4, round(above + height + below)), max(4, round(before + width + after))
    canvas = Canvas(shape, rng.normal(0, 0.015), rng)
    canvas.pattern_chance = 0.4
    x, y = before + width / 2, above + height / 2
    if rng.random() > 0.05:
        _put_with_comb(canvas, writing, (x, y), height, rng)
    if rng.random() < 0.43:
        return canvas
    if rng.random() < 0.17:
        paper.rule(canvas, height, height * rng.uniform(1.2, 2), y + height / 2, rng)
    elif kind != "comb":
        paper.cell(canvas, (x - width / 2, y - height / 2), (x + width / 2, y + height / 2), rng)
    for edge, side, room in ((0, -1, above), (canvas.height, 1, below)):
        if rng.random() < 0.25:
            neighbour = scribe.write("number", rng.random() < 0.3, is_scenery=True)
            shown = min(rng.uniform(0.05, 0.3) * height, room + 0.05 * height)
            centre = rng.uniform(0, canvas.width), edge + side * (height / 2 - shown)
            canvas.put(neighbour, centre, height)
    return canvas


def _edges(side: int, steps: np.ndarray, fewest: int, rng: Generator) -> np.ndarray:
    """Return where a table's rulings lie along one side of the picture, which it may overrun."""
    start = -rng.uniform(0, steps[0]) if rng.random() < 0.6 else rng.uniform(0, 0.35 * side)
    end = side + steps[0] if rng.random() < 0.7 else rng.uniform(0.6, 1) * side
    edges = start + np.append(0, steps.cumsum())
    return edges[: max(fewest + 1, np.searchsorted(edges, end))]


def _gap(last: Writing | None, following: Writing, rng: Generator) -> float:
    """Return a space, in heights, that shows where one entry ends and the next begins."""
    if last is None:
        return 0
    pair = last, following
    if any(len(writing.comb) for writing in pair):
        return rng.uniform(7, 9)
    if all(writing.is_printed for writing in pair):
        least = 0.35
    elif not all(has_numerals(writing.symbols) for writing in pair):
        least = 0.5
    elif all(len(writing.symbols) == 1 for writing in pair):
        least = 1.0
    else:
        least = max(0.8, 0.5 + 1.5 * max(writing.spacing for writing in pair))
    return least * (1 + rng.exponential(one_of({0.3: 3, 1.5: 2}, rng)))


def _tilt(writing: Writing, rng: Generator) -> float:
    return 0 if writing.is_printed else rng.normal(-0.01, 0.07 / max(1, writing.aspect / 2))


def _put_with_comb(
    canvas: Canvas, writing: Writing, centre: Point, height: float, rng: Generator, slope: float = 0
) -> float:
    """Write an entry and any boxes of its own, and return where it ends."""
    if len(writing.comb):
        columns = centre[0] + (writing.comb - writing.box.x) * height / writing.box.height
        paper.comb(canvas, columns, centre[1], height, rng)
        if rng.random() < EMPTY_COMB_SHARE:
            return float(columns[-1])
    tilt = 0 if len(writing.comb) else slope + _tilt(writing, rng)
    canvas.put(writing, centre, height, tilt=tilt)
    return centre[0] + writing.aspect * height / 2
