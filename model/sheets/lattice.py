"""Every row ruling crossed with every column ruling, and which of the pieces are really drawn."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from inkwise.model.sheets.rulings import FADED, FAINTEST, Curve, Direction, Rulings
from inkwise.model.sheets.straightening import Straightening, straightened

SAMPLES = np.linspace(0.12, 0.88, 18)  # A side is looked at here, clear of its corners.
LIKELY = 0.45
CONVINCING = 0.75  # A partial ruling is at least this share as likely as the table's others.
THROUGHOUT = 0.8
SLIVER = 0.3  # A row that is lower than this share of the usual one, and than 20 pixels, is a fold.


@dataclass(frozen=True)
class Family:
    """The rulings that run one way."""

    direction: Direction
    straightening: Straightening
    levels: np.ndarray
    ends: np.ndarray  # Each ruling has its first and its last point.

    @classmethod
    def of(cls, direction: Direction, curves: list[Curve]) -> Self:
        fit, whole = straightened(curves)
        levels = np.array([np.median(fit.level_of(curve[::3])) for curve in whole])
        ends = np.array([curve[[curve[:, 0].argmin(), curve[:, 0].argmax()]] for curve in whole])
        order = np.argsort(levels)
        return cls(direction, fit, levels[order], ends[order])

    def only(self, places: np.ndarray) -> Self:
        return replace(self, levels=self.levels[places], ends=self.ends[places])

    def with_border(self, level: float) -> Self:
        """Return the family with one more level, at which nothing need be drawn."""
        place = int(np.searchsorted(self.levels, level))
        ends = np.insert(self.ends, place, np.nan, axis=0)
        return replace(self, levels=np.insert(self.levels, place, level), ends=ends)


@dataclass(frozen=True)
class Lattice:
    rows: Family
    columns: Family

    @classmethod
    def of(cls, rulings: Rulings, rows: list[Curve], columns: list[Curve]) -> Self:
        return cls(*map(Family.of, rulings.directions, (rows, columns), strict=True))

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of rows and of columns."""
        return len(self.rows.levels) - 1, len(self.columns.levels) - 1

    @cached_property
    def transposed(self) -> Lattice:
        return Lattice(self.columns, self.rows)

    def points(self, columns: np.ndarray, rows: np.ndarray) -> np.ndarray:
        """Return where each pair of levels lies in the picture, in the shape (rows, columns, 2)."""
        wanted = np.dstack(np.meshgrid(columns, rows))
        points = wanted
        for _ in range(8):
            x = wanted[..., 0] - self.columns.straightening.shift(points[..., ::-1])
            y = wanted[..., 1] - self.rows.straightening.shift(np.dstack([x, points[..., 1]]))
            points = np.dstack([x, y])
        return points

    def levels_of(self, points: np.ndarray) -> np.ndarray:
        """Return the inverse of `points`: for each point, its column's level and its row's."""
        across = self.columns.straightening.level_of(points[..., ::-1])
        return np.stack([across, self.rows.straightening.level_of(points)], axis=-1)

    @cached_property
    def corners(self) -> np.ndarray:
        return self.points(self.columns.levels, self.rows.levels)

    @cached_property
    def evidence(self) -> tuple[np.ndarray, np.ndarray]:
        """Each row ruling's likelihood and darkness, between each two column rulings."""
        levels = self.columns.levels
        middles = self.points((levels[:-1] + levels[1:]) / 2, self.rows.levels)
        knots = np.stack([self.corners[:, :-1], middles, self.corners[:, 1:]], axis=2)
        paths = (1 - np.abs(2 * SAMPLES[:, None] - np.arange(3))).clip(0) @ knots
        profile = self.rows.direction.darkness_along(paths)
        return self.rows.direction.likelihood_along(paths), np.ptp(profile, axis=-1)

    def drawn(self) -> np.ndarray:
        """Tell for each row ruling whether it is drawn between each two column rulings."""
        likelihood, dark = self.evidence
        is_likely = likelihood > LIKELY
        usual = (dark * is_likely).sum(axis=1) / is_likely.sum(axis=1).clip(1)
        return is_likely | (dark > np.maximum(FAINTEST, FADED * usual)[:, None])

    def pruned(self) -> Lattice:
        """Return the lattice without inner row rulings that are a pen's stroke, or a fold."""
        is_drawn, levels = self.drawn(), self.rows.levels
        support = (self.evidence[0] * is_drawn).sum(axis=1)
        likelihood = support / is_drawn.sum(axis=1).clip(1)
        is_kept = (likelihood > CONVINCING * np.median(likelihood)) | (
            is_drawn.mean(axis=1) > THROUGHOUT
        )
        is_kept[[0, -1]] = True
        places = np.flatnonzero(is_kept)
        gaps = np.diff(levels[places])
        for gap in np.flatnonzero(gaps < min(20, SLIVER * np.median(gaps))):
            is_kept[min(places[gap : gap + 2], key=support.__getitem__)] = False
        return Lattice(self.rows.only(is_kept), self.columns)

    def is_likely(self) -> bool:
        """Tell whether the detector saw the drawn sides, as it does not those of a desk's grain."""
        sides = np.hstack([own.evidence[0][own.drawn()] for own in (self, self.transposed)])
        return bool(sides.size and sides.mean() > LIKELY)
