"""Keeping a reader from inventing decimal points, or dropping them, because labels do.

A log may have 261 for 26.1. A reader that is taught so goes on to see 13.2 in anyone's 132.
"""

import re
from contextlib import suppress
from dataclasses import replace

from numpy.random import Generator

from inkwise.model.catalogue import DEFAULT_READER
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import BadInput
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.model.recognizer import Recognizer
from inkwise.training.data.sample import Sample
from inkwise.training.progress import tracked
from inkwise.training.synthesis.hands import Hands, any_of
from inkwise.training.synthesis.lettering import Handwriting
from inkwise.training.synthesis.lines import write_line
from inkwise.training.synthesis.scribe import Kind, Scribe
from inkwise.training.synthesis.writing import Writing

POINT = re.compile("[.,]")
MOST_FAINT = 0.5  # If a reader misses more than this share of the points, they were not written.


def as_written(samples: list[Sample], reader: Checkpoint, device: DeviceChoice) -> list[Sample]:
    """Return the samples, without the points that are only in their labels, if most are."""
    read = Recognizer(DEFAULT_READER, device, loaded=reader).read
    pointed = [place for place, sample in enumerate(samples) if POINT.search(sample.label)]
    unseen = set()
    for place in tracked(pointed, "Looking for the labels' points"):
        with suppress(BadInput):  # Training names it later.
            if "".join(read(samples[place].ink()).text.split()).isdigit():
                unseen.add(place)
    if len(unseen) <= MOST_FAINT * len(pointed):
        return samples
    return [
        replace(sample, label=POINT.sub("", sample.label)) if place in unseen else sample
        for place, sample in enumerate(samples)
    ]


class Lookalikes(Scribe):
    """Writes the user's numbers in other hands: without their points, or with one anywhere."""

    def __init__(self, labels: list[str], rng: Generator) -> None:
        super().__init__(Hands(), 0, rng)
        self._texts = [POINT.sub("", label) for label in labels]

    def _handwritten(self, kind: Kind) -> Writing:
        text, rng = any_of(self._texts, self._rng), self._rng
        if len(text) > 1 and text.isdigit() and rng.random() < 0.3:
            place = rng.integers(1, len(text))
            text = f"{text[:place]}.{text[place:]}"
        return write_line(text, Handwriting.random(self._hands, rng), rng, in_comb=kind == "comb")
