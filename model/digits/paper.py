"""The short way for clean drawings and scans, whose paper has one exact colour."""

import cv2
import numpy as np

from inkwise.model.ink.grey import Grey

COARSE = 36  # In so few pixels, as MNIST has, a digit may well touch the edges.
COARSE_PAPER = 0.1  # At least this share of such a picture shows the paper's exact colour.
OVERSHOOT = 0.1  # Compression leaves a halo of up to this share of the contrast.
WIDEST = 1.5  # A mark that is wider than this many heights may be a form's line.
BOX_FILL = 0.9  # An outline that encloses this share of its bounds may be a box, or a sheet.


def without_plain_paper(grey: Grey) -> Grey | None:
    """Return how much each pixel differs from the paper, or None if that is not plain."""
    darkest, lightest, _, _ = cv2.minMaxLoc(grey)
    if darkest == lightest or grey.size <= 4:  # OpenCV would take so few pixels for a colour.
        return np.zeros_like(grey)
    if max(grey.shape) <= COARSE:
        darkness = cv2.absdiff(grey, darkest if _is_light_on_dark(grey) else lightest)
        return darkness if 1 - cv2.countNonZero(darkness) / grey.size > COARSE_PAPER else None
    paper = int(grey[0, 0])
    if min(paper - darkest, lightest - paper) > OVERSHOOT * (lightest - darkest):
        return None
    darkness = cv2.absdiff(grey, paper)
    x, y, width, height = cv2.boundingRect(darkness)
    has_margin = x > 0 and y > 0 and x + width < grey.shape[1] and y + height < grey.shape[0]
    return darkness if has_margin else None


def is_one_mark(writing: Grey) -> bool:
    """Tell whether ink is plainly writing alone, with no box, ring or line around it."""
    height, width = writing.shape
    if max(height, width) <= COARSE:
        return True
    _, inked = cv2.threshold(writing, int(writing.max()) // 8, 255, cv2.THRESH_BINARY)
    outlines, tree = cv2.findContours(inked, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    parents = tree[0, :, 3]
    is_nested = (parents[parents[parents >= 0]] >= 0).any()
    is_box = 3 * width > height and max(map(cv2.contourArea, outlines)) > BOX_FILL * writing.size
    is_line = max(cv2.boundingRect(outline)[2] for outline in outlines) > WIDEST * height
    return not (is_nested or is_box or is_line)


def _is_light_on_dark(grey: Grey) -> bool:
    """Tell whether a coarse picture is lighter as a whole than at its rim and corners."""
    # OpenCV adds up so few pixels several times as fast as NumPy.
    sides = grey[:1], grey[-1:], grey[:, :1], grey[:, -1:]
    rim = sum(cv2.sumElems(side)[0] for side in sides) / (2 * sum(grey.shape))
    corners = sum(grey.item(row, column) for row in (0, -1) for column in (0, -1)) / 4
    return cv2.mean(grey)[0] > 0.75 * rim + 0.25 * corners
