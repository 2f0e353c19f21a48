"""Second readings of a number with what lies around it, in case its box has left something out."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from inkwise.model.ink.grey import Grey
from inkwise.model.normaliser import Normaliser
from inkwise.model.reading.acceptance import is_number
from inkwise.model.reading.alphabet import has_numerals
from inkwise.model.reading.cores import Detection
from inkwise.model.reading.crops import MARGIN, crop, field_of_view
from inkwise.model.reading.detection import is_ruled_between
from inkwise.model.reading.geometry import Box
from inkwise.model.reading.pyramid import Level
from inkwise.model.reading.recognition import Word
from inkwise.model.tasks import WIDEST_LINE

Read = Callable[[Detection], list[Word]]

FLANK = 1.1  # Ink within this many heights of a box's end may belong to it.
BESIDE = 0.65  # A box within this many heights of the middle line is a neighbour.
FLANK_VIEW = Normaliser(size=24, fill=0.9)
INK = 90  # A pixel is ink if it is this much darker than its row, in which a ruling may run.
CONCEIVABLE = 0.25  # A longer reading that is this likely casts doubt on the shorter.
BAR_VIEW = Normaliser(size=64, fill=1)
BAR_LENGTHS = (0.8, 2)  # A fraction's bar is between so many heights long.
STACKED, ALIGNED = 0.6, 0.4  # The digits of a fraction are so many heights apart, and aside.


def with_flanks(
    words: list[Word], grey: Grey, levels: list[Level], others: np.ndarray, read: Read
) -> list[Word]:
    """Return a box's words, or those of a longer box if it adds a point or a sign.

    `others` has the corners of all the page's boxes.
    """
    found = words[0].detection
    if len(words) > 1 or not is_number(words[0]):
        return words
    box = _over_flanks(found, grey, levels, others)
    if box is None:
        return words
    if len(longer := read(replace(found, box=box))) > 1:
        return [replace(words[0], is_suspect=sum(map(is_number, longer)) > 1)]
    own, other = words[0].text, longer[0]
    added = sum(p for text, p in other.probabilities.items() if own in text and text != own)
    # The first reading may have half seen the point or sign itself.
    likely = (text for text, p in words[0].probabilities.items() if text and p > CONCEIVABLE)
    own = min((text for text in likely if text in own), key=len, default=own)
    # A whole digit may as well be a finger or a ruling, and brackets around one digit a ring.
    extra = other.text.replace(own, "", 1) if own in other.text else ""
    if extra and not has_numerals(extra) and (len(own) > 1 or not set(extra) & set("()")):
        return longer
    return [replace(words[0], is_suspect=added > CONCEIVABLE)]


def with_fractions_doubted(words: list[Word], grey: Grey) -> list[Word]:
    """Return the words, with two digits made suspect if a fraction's bar lies between them."""
    pairs = [
        pair for pair in _stacked_pairs(words) if _has_bar(words[pair[0]], words[pair[1]], grey)
    ]
    doubted = {place for pair in pairs for place in pair}
    return [replace(w, is_suspect=True) if n in doubted else w for n, w in enumerate(words)]


def _has_bar(upper: Word, lower: Word, grey: Grey) -> bool:
    """Tell whether a level stroke between two digits is longer than they, and short of a ruling."""
    height = upper.box.height
    both = Box.around(np.vstack([upper.box.corners, lower.box.corners]), upper.box.angle)
    image = crop(grey, replace(both, width=height), upper.detection.is_light, BAR_VIEW, WIDEST_LINE)
    pixel = field_of_view(replace(both, width=height), BAR_VIEW).width / image.shape[1]
    middle = image[3 * len(image) // 8 : 5 * len(image) // 8] > INK
    is_inked = middle[:-2] | middle[1:-1] | middle[2:]  # A bar may slope a little.
    lengths = is_inked.sum(axis=1) * pixel / height
    return bool(BAR_LENGTHS[0] < lengths.max() < BAR_LENGTHS[1])


def _over_flanks(
    found: Detection, grey: Grey, levels: list[Level], others: np.ndarray
) -> Box | None:
    """Return the box lengthened over ink beside it that is no neighbour's and no ruling."""
    box = found.box
    padded = replace(box, width=box.width + 2 * (FLANK - MARGIN) * box.height)
    image = crop(grey, padded, found.is_light, FLANK_VIEW, WIDEST_LINE).astype(np.int16)
    along = np.linspace(-0.5, 0.5, image.shape[1]) * field_of_view(padded, FLANK_VIEW).width
    is_flank = np.abs(along) > box.width / 2
    rows = np.sort(image[:, is_flank], axis=1)[:, is_flank.sum() // 2, None]
    # A ruling that slopes leaves its row, but adds as much to each column of its side.
    amounts = (image - image.min(axis=0) - INK // 2).clip(0).sum(axis=0)
    ruled = np.where(along < 0, *(amounts[is_flank & s].min() for s in (along < 0, along > 0)))
    inked = along[is_flank & ((image - rows).max(axis=0) > INK) & (amounts > 2 * ruled + INK // 2)]
    if not len(inked):
        return None
    # NumPy is slow along short axes, and this is done for every pair of a page's boxes.
    corners = box.from_page(others.swapaxes(0, 1).reshape(-1, 2)).reshape(4, -1, 2)
    low, high = corners.min(axis=0), corners.max(axis=0)
    is_own = np.maximum(*np.abs(low + high).T) < 1e-6
    is_beside = (low[:, 1] < BESIDE * box.height) & (high[:, 1] > -BESIDE * box.height) & ~is_own
    for left, right in zip(low[is_beside, 0], high[is_beside, 0], strict=True):
        inked = inked[(inked < left - MARGIN * box.height) | (inked > right + MARGIN * box.height)]
    ends = []
    for side in (-1, 1):
        reach = (side * inked).max(initial=0)
        beyond = side * (reach + box.height / 4)
        pair = (box, box.span(beyond, beyond))[::side]
        is_open = reach > 0 and not is_ruled_between(pair[0], pair[1], levels)
        ends.append(side * (reach + box.height / 10 if is_open else box.width / 2))
    longer = box.span(ends[0], ends[1])
    return longer if longer.width > box.width else None


def _stacked_pairs(words: Sequence[Word]) -> Iterator[tuple[int, int]]:
    """Yield each two digits of which one stands just over the other, unless a column goes on."""
    digits = [n for n, word in enumerate(words) if len(word.text) == 1 and is_number(word)]
    centres = np.array([(words[n].box.x, words[n].box.y) for n in digits]).reshape(-1, 2)
    below: dict[int, int] = {}
    for upper in digits:
        box = words[upper].box
        along, down = box.from_page(centres).T / box.height
        for place in np.flatnonzero(
            (np.abs(along) < ALIGNED) & (down > 0.5) & (down < 1 + STACKED)
        ):
            below[upper] = digits[place]
    inner = below.keys() & below.values()
    yield from (pair for pair in below.items() if inner.isdisjoint(pair))
