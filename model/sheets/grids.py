"""A page's ruled tables, as grids of cells of which some may be merged."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import scipy  # Its parts are slow to load, and so do that only when they are first used.

from inkwise.model.reading.cores import CLEAR_CORE
from inkwise.model.reading.transcript import Survey
from inkwise.model.sheets.lattice import Lattice
from inkwise.model.sheets.rulings import Rulings

Span = tuple[slice, slice]  # These are the rows and the columns of one cell.

MOST_CELLS = 20_000
LINE_WIDTH = 7
TALLEST_BANNER = 1.35  # An undivided row that is so much taller than all others is a page's frame.
CROSSED = 0.2  # Writing that reaches this share of its height past a ruling ignores it.
SQUARED = 0.15  # The sides of squared paper's cells differ by less than this share.
MARGIN_COLUMNS = 3  # Its margins and its fold part lined paper into at most so many columns.
MOST_SQUARES = 20  # No table has so many square cells both ways.


@dataclass(frozen=True)
class Grid:
    corners: np.ndarray  # Its shape is (rows + 1, columns + 1, 2), in the upright page's pixels.
    spans: list[Span]
    line_width: float  # A ruling lies within a band this wide.

    def quad(self, span: Span) -> np.ndarray:
        rows, columns = span
        top, bottom, left, right = rows.start, rows.stop, columns.start, columns.stop
        return self.corners[[top, top, bottom, bottom], [left, right, right, left]]

    def outline(self, span: Span) -> np.ndarray:
        rows, columns = span
        own = self.corners[rows.start : rows.stop + 1, columns.start : columns.stop + 1]
        return np.vstack([own[0], own[:, -1], own[-1, ::-1], own[::-1, 0]])


def find_grids(survey: Survey) -> list[Grid]:
    """Return the grids of at least two rows and two columns, from the top of the page down."""
    rulings, grids = Rulings.of(survey), []
    boxes = [(d.box.x, d.box.y, d.box.width, d.box.height) for d in survey.detections]
    writing = np.reshape(boxes, (-1, 4)) / rulings.scale
    is_written = np.array([own.printed < 0.5 for own in survey.detections], bool)
    is_clear = np.array([own.score >= CLEAR_CORE for own in survey.detections], bool)
    for closed in _closed_tables(rulings):
        lattice = _opened(_opened(closed, writing[:, :2]).transposed, writing[:, 1::-1]).transposed
        spans = _spans(lattice)
        if min(lattice.shape) > 1 and not (
            _is_notebook_paper(lattice, spans, writing[is_written])
            or _is_margin(lattice, writing[is_clear, :2])
        ):
            grids.append(Grid(lattice.corners * rulings.scale, spans, LINE_WIDTH * rulings.scale))
    return sorted(grids, key=lambda grid: tuple(grid.corners[0, 0, ::-1]))


def units(span: Span) -> list[Span]:
    """Return each position that a cell covers."""
    rows, columns = (range(own.start, own.stop) for own in span)
    return [np.s_[row : row + 1, column : column + 1] for row in rows for column in columns]


def _regions(lattice: Lattice, is_closed: bool) -> np.ndarray:
    """Return a label for each position, shared by all that no ruling parts. Outside is 0."""
    tops, lefts = lattice.drawn(), lattice.transposed.drawn().T
    is_free = np.zeros((2 * len(tops) - 1, 2 * lefts.shape[1] - 1), bool)
    is_free[1::2, 1::2], is_free[::2, 1::2], is_free[1::2, ::2] = True, ~tops, ~lefts
    if is_closed:
        is_free[[0, -1]] = is_free[:, [0, -1]] = False
    labels, _ = scipy.ndimage.label(np.pad(is_free, 1, constant_values=True))
    return labels[2:-1:2, 2:-1:2] - 1


def _rectangles(regions: np.ndarray) -> list[Span]:
    found = enumerate(scipy.ndimage.find_objects(regions), 1)
    return [span for label, span in found if span and (regions[span] == label).all()]


def _spans(lattice: Lattice) -> list[Span]:
    """Return the cells. A region of another shape has lost a faint ruling, so it is not merged."""
    regions = _regions(lattice, is_closed=True)
    spans, is_left = _rectangles(regions), np.ones(regions.shape, bool)
    for span in spans:
        is_left[span] = False
    return spans + [np.s_[r : r + 1, c : c + 1] for r, c in np.argwhere(is_left).tolist()]


def _closed_tables(rulings: Rulings) -> Iterator[Lattice]:
    for rows, columns in rulings.networks():
        for rough in _tables(Lattice.of(rulings, rows, columns)):
            pruned = rough.transposed.pruned().transposed.pruned()
            yield from filter(Lattice.is_likely, _tables(pruned))


def _tables(lattice: Lattice) -> Iterator[Lattice]:
    """Yield each block of closed cells, with only the rulings that bound them."""
    if not 0 < np.prod(lattice.shape) <= MOST_CELLS:
        return
    regions = _regions(lattice, is_closed=False)
    for block in _blocks(_rectangles(regions), regions.shape):
        for cells in _blocks(_without_frame(block, lattice.rows.levels), regions.shape):
            rows, columns = (
                np.unique([(own.start, own.stop) for own in side])
                for side in zip(*cells, strict=True)
            )
            if len(cells) >= 3:
                yield Lattice(lattice.rows.only(rows), lattice.columns.only(columns))


def _blocks(cells: list[Span], shape: tuple[int, ...]) -> list[list[Span]]:
    is_cell = np.zeros(shape, bool)
    for span in cells:
        is_cell[span] = True
    labels, count = scipy.ndimage.label(is_cell)
    blocks: list[list[Span]] = [[] for _ in range(count)]
    for span in cells:
        blocks[labels[span].flat[0] - 1].append(span)
    return blocks


def _without_frame(cells: list[Span], levels: np.ndarray) -> list[Span]:
    widths = np.array([columns.stop - columns.start for _, columns in cells])
    heights = np.array([levels[rows.stop] - levels[rows.start] for rows, _ in cells])
    whole = max(own.stop for _, own in cells) - min(own.start for _, own in cells)
    is_divided = widths < whole
    tallest = TALLEST_BANNER * heights[is_divided if is_divided.any() else ~is_divided].max()
    return [span for span, height in zip(cells, heights, strict=True) if height <= tallest]


def _opened(lattice: Lattice, writing: np.ndarray) -> Lattice:
    """Return the lattice with any first or last column that has entries and no outer ruling."""
    rows, levels = lattice.rows, lattice.columns.levels
    ends = levels[[0, -1]] + _overshoots(lattice) * (-1, 1)
    x, y = lattice.levels_of(writing).T
    columns = lattice.columns
    for end, border, outwards in zip(ends, levels[[0, -1]], (-1, 1), strict=True):
        is_entry = ((x - end) * (x - border) < 0) & (y > rows.levels[0]) & (y < rows.levels[-1])
        is_roomy = (end - border) * outwards > np.median(np.diff(levels)) / 2
        if is_roomy and is_entry.sum() >= max(2, len(rows.levels) / 3):
            columns = columns.with_border(end)
    return Lattice(rows, columns)


def _is_notebook_paper(lattice: Lattice, spans: list[Span], writing: np.ndarray) -> bool:
    """Tell whether the handwriting ignores the rulings, or like squares run on without a border."""
    rows, columns = lattice.rows.levels, lattice.columns.levels
    cells = np.array([[*columns[[c.start, c.stop]], *rows[[r.start, r.stop]]] for r, c in spans])
    lows, highs = cells[:, ::2], cells[:, 1::2]
    crossings = []
    for centre, size in zip(lattice.levels_of(writing[:, :2]), writing[:, 2:], strict=True):
        room = np.minimum(centre - lows, highs - centre)
        if (is_own := (room >= 0).all(axis=1)).any():
            crossings.append(size / 2 - room[is_own.argmax()] > CROSSED * size[1])
    runs_across, runs_down = np.mean(crossings or [(0, 0)], axis=0) > 0.5
    sides = np.hstack([np.diff(rows), np.diff(columns)])
    is_squared = np.quantile(np.abs(np.log(sides / np.median(sides))), 0.8) < SQUARED
    overshoots = np.hstack([_overshoots(own) for own in (lattice, lattice.transposed)])
    if len(crossings) <= 2:  # With so little writing, only a border all round shows a table.
        return runs_down or runs_across or (overshoots > LINE_WIDTH).sum() >= 2
    is_endless = (overshoots > np.median(sides) / 4).sum() >= 3 or min(
        lattice.shape
    ) >= MOST_SQUARES
    return runs_down or (is_squared and (runs_across or is_endless))


def _is_margin(lattice: Lattice, writing: np.ndarray) -> bool:
    """Tell whether the uprights part no writing and the lines run on, as at a margin or a fold."""
    rows, columns = lattice.rows.levels, lattice.columns.levels
    x, y = lattice.levels_of(writing).T
    used = np.unique(np.searchsorted(columns, x[(y > rows[0]) & (y < rows[-1])]))
    runs_on = _overshoots(lattice).max() > np.median(np.diff(rows)) / 2
    return bool(lattice.shape[1] <= MARGIN_COLUMNS and len(used) == 1 and runs_on)


def _overshoots(lattice: Lattice) -> np.ndarray:
    """Return how far most row rulings run on before the first column, and after the last."""
    ends = lattice.rows.ends[~np.isnan(lattice.rows.ends[:, 0, 0])]
    reach = np.median(lattice.levels_of(ends)[..., 0], axis=0)
    return (reach - lattice.columns.levels[[0, -1]]) * (-1, 1)
