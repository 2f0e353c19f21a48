"""Upright rules that part numbers, told from a comb's and from those of squared paper."""

from collections.abc import Sequence
from enum import Enum, auto
from statistics import median_high

import numpy as np

from inkwise.model.ink.grey import Grey
from inkwise.model.reading.bands import runs


class Ruling(Enum):
    NONE = auto()  # or cells too narrow for two digits
    SINGLE_DIGITS = auto()
    NUMBERS = auto()
    THROUGH_THE_WRITING = auto()


def in_tables(rows: Sequence[tuple[Grey, list[int]]]) -> list[bool]:
    """For each row of a page, given its ink and the columns of its rules.

    A row of single digits is a comb, unless one with as many rules holds numbers.
    """
    kinds = [_ruling(*row) for row in rows]
    is_squared = kinds.count(Ruling.THROUGH_THE_WRITING) > kinds.count(Ruling.NUMBERS) / 2
    ruled = [(len(rules), kind) for (_, rules), kind in zip(rows, kinds, strict=True)]
    tables = {count for count, kind in ruled if kind == Ruling.NUMBERS and not is_squared}
    return [count in tables and kind != Ruling.NONE for count, kind in ruled]


def _ruling(band: Grey, rules: list[int]) -> Ruling:
    if len(rules) < 2 or not band.any():
        return Ruling.NONE
    spans = np.array(runs(band.any(axis=0)))
    cells = np.searchsorted(rules, spans.mean(axis=1))
    widths = np.array([np.ptp(spans[cells == cell]) for cell in np.unique(cells)])
    is_crossing = (spans[:, :1] + 2 < rules) & (rules < spans[:, 1:] - 4)
    if is_crossing.any(axis=0).sum() > len(widths) // 6:
        return Ruling.THROUGH_THE_WRITING
    if median_high(np.diff(rules)) < 1.5 * len(band):
        return Ruling.NONE
    return Ruling.NUMBERS if (widths > 1.1 * len(band)).mean() > 0.2 else Ruling.SINGLE_DIGITS
