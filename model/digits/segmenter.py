"""The writing in a photo, found by a network that looks at all of it and then ever closer."""

from collections.abc import Callable
from dataclasses import replace
from functools import cache

import cv2
import numpy as np

from inkwise.model.answers import sigmoid
from inkwise.model.catalogue import SEGMENTER, locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.digits.marks import Marks, isolate
from inkwise.model.digits.windows import ROOM, SIDE, Window, depth_to_space
from inkwise.model.ink.grey import Grey
from inkwise.model.networks.engine import Runner, runner

Observer = Callable[[str, Grey], None]  # It is told the name and the result of each step.

SURVEYS = (SIDE, 3 * SIDE, 9 * SIDE)  # Where it sees no writing, it looks again with more pixels.
MOST_ZOOMS = 4
STEP_BACK = 2  # A last look around is this many times as wide as the close-up.
WORTH_A_LOOK, SURE = 60, 150  # These are levels of the network's ink, of 255.
# The network's input has its contrast evened out, so it cannot tell how faint the writing was.
SHOW_THROUGH = 18  # What stands out by fewer grey levels was rubbed out, or is on the back.
DEPTH_SIDE = 160


def segment(grey: Grey, observe: Observer) -> Marks | None:
    """Return the writing's ink without rulings, shadows or desk, or None if there is none."""
    whole = Window.whole(grey)
    for size in SURVEYS:
        survey = _ink(grey, whole, size)
        # Seen closely, any piece of a ruling is a 1, so a fine survey has to be sure to lead on.
        is_worth_a_look = size == SIDE or survey.max() > SURE
        close = _zoomed(grey, whole, survey) if is_worth_a_look else None
        if close and (found := _from_further_back(grey, *close)):
            window, marks = found
            observe("ink found", survey)
            observe("close-up", window.cut(grey))
            return marks
        if size >= whole.side / 2:
            break
    return None


def _zoomed(grey: Grey, window: Window, ink: Grey) -> tuple[Window, Marks] | None:
    """Return the window that frames some ink, and its marks there; None if it was no writing."""
    for zooms_left in reversed(range(MOST_ZOOMS + 1)):
        if (marks := isolate(ink, WORTH_A_LOOK)) is None:
            return None
        pixel = window.side / len(ink)
        corner = np.subtract((window.x, window.y), window.side / 2) + pixel * np.array(marks.corner)
        closer = Window.around(*corner, *(pixel * np.array(marks.ink.shape[::-1])))
        if not zooms_left or (len(ink) == SIDE and window.frames_like(closer)):
            is_writing = marks.ink.max() > SURE and _depth(grey, closer) >= SHOW_THROUGH
            return (window, replace(marks, pixel=pixel)) if is_writing else None
        window, ink = closer, _ink(grey, closer, SIDE)
    return None


def _from_further_back(grey: Grey, window: Window, marks: Marks) -> tuple[Window, Marks] | None:
    """Return the same, wider writing if the window cut some off, or None if it was no writing.

    A minus, a point or a thin 1 can be too fine for a survey, and then lies outside the close-up.
    The end of a ruling passes for a 1 until more of it shows.
    """
    wider = replace(window, side=STEP_BACK * window.side)
    if wider.side >= max(grey.shape):  # The survey showed as much detail.
        return window, marks
    ink = _ink(grey, wider, SIDE)
    if ink.max() <= WORTH_A_LOOK:
        return None
    seen = isolate(ink, SURE)
    if seen and replace(seen, pixel=wider.side / SIDE).have_more_than(marks):
        found = _zoomed(grey, wider, ink)
        if found and found[1].have_more_than(marks):
            return found
    return window, marks


def _depth(grey: Grey, window: Window) -> int:
    """Return by how many grey levels the writing in a close window stands out."""
    patch, _ = replace(window, side=window.side / ROOM).patch(grey, DEPTH_SIDE)
    surroundings = cv2.blur(patch, (DEPTH_SIDE // 2,) * 2)
    return int(cv2.absdiff(patch, surroundings).max())


def _ink(grey: Grey, window: Window, size: int) -> Grey:
    logits = depth_to_space(_network()(window.contrast(grey, size)[None])[0])
    return (255 * sigmoid(logits)).astype(np.uint8)


@cache
def shipped_segmenter() -> Checkpoint:
    return Checkpoint.load(locate(SEGMENTER))


@cache
def _network() -> Runner:
    # One small window at a time is quicker here than on a GPU.
    return runner(shipped_segmenter(), "cpu")
