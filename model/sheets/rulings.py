"""From a detector's maps of rulings to curves, in groups that cross each other."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import scipy  # Its parts are slow to load, and so do that only when they are first used.

from inkwise.model.ink.grey import Grey, square
from inkwise.model.reading.maps import STRIDE, Channel
from inkwise.model.reading.transcript import Survey
from inkwise.model.sheets.darkness import darkness, resized

Curve = np.ndarray  # It has a row for each point: how far along the ruling's way, and across.

LONGEST_SIDE = 2_400  # Rulings are traced at the finest level that is no larger.
RIDGE, SURE = 0.3, 0.5
SHORTEST = 5  # This is in cells of the maps.
STEP = 16  # A ruling is followed by so many pixels at a time.
FAINTEST = 0.03
FADED = 0.35  # A ruling ends where it has less than this share of its darkness.
OFFSETS = np.arange(-3, 3.1, 0.75)


@dataclass(frozen=True)
class Direction:
    """The evidence for level rulings, or for upright ones with x and y exchanged."""

    likelihood: np.ndarray  # It has a cell for each STRIDE pixels.
    dark: np.ndarray

    def ridges(self) -> list[Curve]:
        """Return the crests of the detector's map, each from left to right."""
        smooth = np.pad(cv2.blur(self.likelihood, (3, 1)), ((1, 1), (0, 0)))
        above, own, below = smooth[:-2], smooth[1:-1], smooth[2:]
        is_crest = (own > RIDGE) & (own >= above) & (own > below)
        _, labels, stats, _ = cv2.connectedComponentsWithStats(is_crest.view(np.uint8))
        columns, rows = np.nonzero((is_crest & (stats[:, cv2.CC_STAT_WIDTH] >= SHORTEST)[labels]).T)
        order = np.argsort(labels[rows, columns], kind="stable")
        at = rows[order], columns[order]
        middles = at[0] + (below[at] - above[at]) / (above[at] + own[at] + below[at])
        points = (np.column_stack([at[1], middles]) + 0.5) * STRIDE
        starts = np.flatnonzero(np.diff(labels[at])) + 1
        pieces = zip(np.split(points, starts), np.split(own[at], starts), strict=True)
        return [curve for curve, heights in pieces if heights.max(initial=0) > SURE]

    def likelihood_along(self, paths: np.ndarray) -> np.ndarray:
        """Return the detector's mean opinion of each path, whose shape is (..., points, 2)."""
        across = paths[..., None, :, :] + np.array([(0, -2), (0, 0), (0, 2)])[:, None]
        return _sampled(self.likelihood, across / STRIDE).max(axis=-2).mean(axis=-1)

    def darkness_along(self, paths: np.ndarray) -> np.ndarray:
        """Return how dark an unbroken line is at each of OFFSETS from each path."""
        across = paths[..., None, :, :] + np.outer(OFFSETS, (0, 1))[:, None]
        return np.sort(_sampled(self.dark, across))[..., paths.shape[-2] // 6]

    def traced(self) -> list[Curve]:
        """Return the ridges, each followed in the picture until it ends or joins another.

        Far from any upright ruling, the detector cannot tell a table's row from ruled paper.
        """
        curves = self.ridges()
        taken = _labelled(curves, self.likelihood.shape)
        joins = []
        for place, curve in enumerate(curves):
            pieces = curve[: len(curve) // SHORTEST * SHORTEST].reshape(-1, SHORTEST, 2)
            least = max(FAINTEST, FADED * np.median(self.darkness_along(pieces).max(axis=1)))
            for tail in (curve[-16:], curve[:16][::-1]):
                for path in self._beyond(tail, least):
                    curves[place] = np.vstack([curves[place], path])
                    columns, rows = (path // STRIDE).astype(int).T
                    if met := set(taken[rows, columns].tolist()) - {0, place + 1}:
                        joins.append((place, min(met) - 1))
                        break
                    taken[rows, columns] = place + 1
        groups = _groups(np.reshape(joins, (-1, 2)).T, len(curves))
        return [np.vstack([curves[place] for place in group]) for group in groups]

    def _beyond(self, tail: Curve, least: float) -> Iterator[Curve]:
        """Yield step by step how a thin, dark line goes on from the last points of a curve."""
        run, rise = tail[-3:].mean(axis=0) - tail[:3].mean(axis=0)
        end, slope = tail[-1], rise / (run or 1)
        steps = np.arange(1, STEP + 1) * (np.sign(run) or 1)
        while True:
            path = end + np.outer(steps, (1, slope))
            dark = self.darkness_along(path)
            best = int((dark * (1 - np.abs(OFFSETS) / 12)).argmax())
            path[:, 1] += OFFSETS[best]
            is_inside = (path >= 0).all() and (path < self.dark.shape[::-1]).all()
            if not is_inside or dark[best] < least or dark.min() > dark[best] / 2:
                return
            yield path[STRIDE - 1 :: STRIDE]
            end, slope = path[-1], slope + 0.15 * OFFSETS[best] / steps[-1]


@dataclass(frozen=True)
class Rulings:
    """A page's rulings, in the pixels of one level of its pyramid."""

    grey: Grey
    scale: float
    maps: np.ndarray  # Its channels are the rows and the columns.

    @classmethod
    def of(cls, survey: Survey) -> Rulings:
        first, *finer = survey.levels
        channels = np.s_[..., Channel.ROWS : Channel.COLUMNS + 1]
        scale, maps = first.scale, first.maps[channels].astype(np.float32)
        for level in finer:
            if max(survey.grey.shape) / level.scale > LONGEST_SIDE:
                break
            own = level.maps[channels].astype(np.float32)
            if own.any():  # A level is all zeros wherever it was not looked at.
                coarser = cv2.resize(maps, None, fx=scale / level.scale, fy=scale / level.scale)
                is_seen = own.any(axis=2, keepdims=True)
                scale, maps = (
                    level.scale,
                    np.where(is_seen, own, coarser[: len(own), : own.shape[1]]),
                )
        return cls(survey.grey, scale, maps)

    @cached_property
    def directions(self) -> tuple[Direction, Direction]:
        dark = darkness(resized(self.grey, 1 / self.scale), 9)
        rows, columns = np.ascontiguousarray(self.maps[..., 0]), self.maps[..., 1].T.copy()
        return Direction(rows, dark), Direction(columns, dark.T)

    def networks(self) -> Iterator[tuple[list[Curve], list[Curve]]]:
        """Yield the level and the upright curves of each group that may be a table."""
        is_junction = np.minimum(self.maps[..., 0], self.maps[..., 1]) > RIDGE
        if cv2.connectedComponents(is_junction.view(np.uint8))[0] <= 4:  # Most pages end here.
            return
        rows, columns = (own.traced() for own in self.directions)
        shape = self.maps.shape[:2]
        level, upright = _labelled(rows, shape), _labelled(columns, shape[::-1]).T
        is_crossing = (level > 0) & (upright > 0)
        pairs = np.unique([level[is_crossing] - 1, upright[is_crossing] - 1 + len(rows)], axis=1)
        count = len(rows) + len(columns)
        for _ in range(2):  # A ruling runs from one ruling to another.
            pairs = pairs[:, (np.bincount(pairs.ravel(), minlength=count)[pairs] > 1).all(axis=0)]
        for places in _groups(pairs, count):
            if len(places) >= 6:
                yield (
                    [rows[place] for place in places if place < len(rows)],
                    [columns[place - len(rows)] for place in places if place >= len(rows)],
                )


def _groups(pairs: np.ndarray, count: int) -> list[list[int]]:
    """Return the connected components of a graph whose edges are the columns of `pairs`."""
    graph = scipy.sparse.coo_array(
        (np.ones(pairs.shape[1]), tuple(pairs.astype(int))), (count, count)
    )
    total, labels = scipy.sparse.csgraph.connected_components(graph, directed=False)
    groups: list[list[int]] = [[] for _ in range(total)]
    for place, label in enumerate(labels.tolist()):
        groups[label].append(place)
    return groups


def _sampled(picture: np.ndarray, points: np.ndarray) -> np.ndarray:
    return scipy.ndimage.map_coordinates(picture, np.moveaxis(points, -1, 0)[::-1] - 0.5, order=1)


def _labelled(curves: list[Curve], shape: tuple[int, ...]) -> np.ndarray:
    """Return a map in which the cells on and beside each curve hold its place, counted from 1."""
    labels = np.zeros(shape, np.float32)
    for label, curve in enumerate(curves, 1):
        columns, rows = (curve // STRIDE).astype(int).clip(0, np.subtract(shape[::-1], 1)).T
        labels[rows, columns] = label
    return cv2.dilate(labels, square(3)).astype(int)
