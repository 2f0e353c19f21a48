"""The data sets behind composed lines and scenes, read only if the cache lacks what they make."""

from collections.abc import Callable
from functools import cache, cached_property, partial
from itertools import compress

import numpy as np
from numpy.random import Generator

from inkwise.model.answers import SEVERAL_DIGITS
from inkwise.training.data.blocks import in_blocks
from inkwise.training.data.cutting import cut_digits
from inkwise.training.data.examples import Examples, Note, cached, fingerprint
from inkwise.training.data.hands import add_glyphs
from inkwise.training.data.prepare import SYNTHETIC, Split, validation_mask
from inkwise.training.data.readers import read_samples, resolve
from inkwise.training.data.real_lines import locate_lines
from inkwise.training.data.sample import Sample
from inkwise.training.recipe import Data
from inkwise.training.synthesis.hands import Hands
from inkwise.training.synthesis.printing import fonts_in

Maker = Callable[
    [int, bool, Generator, Note], Examples
]  # It takes a count and whether to validate.


class Sources:
    def __init__(self, data: Data) -> None:
        self._data = data
        self.hands = cache(self._hands)
        self.lines = cache(lambda validates: locate_lines(self.numbers(validates)))
        self._paths = [resolve(source) for source in data.sources if source != SYNTHETIC]
        folders = [f for f in (data.fonts, data.handwriting_fonts) if f and f.exists()]
        settings = data.model_dump(exclude={"sources", "lines", "scenes"})
        self.key = [fingerprint(path) for path in (*self._paths, *folders)], settings

    def compose(self, make: Maker, count: int, block: int, key: object) -> Split:
        """Return `count` examples to train on and more to validate, made and cached in blocks."""

        def one(validates: bool, own: range) -> Examples:
            rng = np.random.default_rng([self._data.seed, own.start, validates])
            return cached((own, validates, key, self.key), partial(make, len(own), validates, rng))

        def part(count: int, validates: bool) -> Examples:
            return Examples.join(in_blocks(partial(one, validates), count, block, "Composing"))

        to_validate = int(np.clip(count * self._data.validation_share, 20, block // 2))
        return Split(part(count, False), part(to_validate, True))

    def _hands(self, validates: bool) -> Hands:
        data = self._data
        hands = Hands(
            data.synthetic_share, fonts_in(data.fonts), fonts_in(data.handwriting_fonts)[1:]
        )
        for has_lines, parts in self._sets:
            if not has_lines:
                add_glyphs(hands, parts[validates])
        hands.lines = [writing for line in self.lines(validates) if (writing := line.lifted())]
        add_glyphs(hands, cut_digits(hands.lines))
        return hands

    def numbers(self, validates: bool) -> list[Sample]:
        """Return the samples of the sets that hold whole numbers."""
        return [s for has_lines, parts in self._sets if has_lines for s in parts[validates]]

    @cached_property
    def _sets(self) -> list[tuple[bool, dict[bool, list[Sample]]]]:
        sets = []
        for path in self._paths:
            samples = read_samples(path, "train")
            rng = np.random.default_rng(0)  # Every run on a set holds back the same samples.
            mask = validation_mask(samples, self._data.validation_share, rng)
            parts = {False: list(compress(samples, ~mask)), True: list(compress(samples, mask))}
            sets.append((any(sample.class_id == SEVERAL_DIGITS for sample in samples), parts))
        return sets
