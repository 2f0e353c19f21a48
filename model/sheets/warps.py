"""The map from a flat template to a photo of paper that is seen aslant, and may be bent."""

from dataclasses import dataclass, field

import cv2
import numpy as np
import scipy  # Its parts are slow to load, and so do that only when they are first used.

NODE_STEP = 16  # The offsets are known at points this many pixels apart.
MAP_STEP = 8


@dataclass(frozen=True)
class Warp:
    homography: np.ndarray
    # These shift a point before the homography. Their shape is (rows, columns, 2).
    offsets: np.ndarray = field(default_factory=lambda: np.zeros((1, 1, 2)))

    def __call__(self, points: np.ndarray) -> np.ndarray:
        """Return on the page the points of the template, in an array of any shape."""
        flat = np.reshape(points, (-1, 2)).astype(np.float64)
        nodes = flat.T[::-1] / NODE_STEP
        shifts = [
            scipy.ndimage.map_coordinates(self.offsets[..., n], nodes, order=1, mode="nearest")
            for n in (0, 1)
        ]
        moved = cv2.perspectiveTransform((flat + np.transpose(shifts))[None], self.homography)
        return moved.reshape(np.shape(points))

    def zoom_at(self, point: np.ndarray) -> float:
        """Return how many of the page's pixels one of the template's spans, or 0 if mirrored."""
        origin, *ends = self(point + np.array([(0, 0), (1, 0), (0, 1)]))
        return float(np.sqrt(max(0, np.linalg.det(np.subtract(ends, origin)))))

    def rotation_at(self, point: np.ndarray) -> int:
        """Return by how many degrees the template's rows are turned clockwise on the page."""
        ((x, y),) = np.diff(self(point + np.array([(0, 0), (1, 0)])), axis=0)
        return round(np.degrees(np.arctan2(y, x))) % 360

    def flattened(
        self,
        picture: np.ndarray,
        picture_zoom: float,
        shape: tuple[int, ...],
        origin: np.ndarray | float = 0,
        zoom: float = 1,
    ) -> np.ndarray:
        """Return a page's picture as the template would show it, from `origin` on and enlarged."""
        rows, columns = (np.arange(-1, side // MAP_STEP + 2) + 0.5 for side in shape)
        points = np.dstack(np.meshgrid(columns, rows)) * MAP_STEP / zoom + origin
        coarse = (self(points) * picture_zoom - 0.5).astype(np.float32)
        dense = cv2.resize(coarse, None, fx=MAP_STEP, fy=MAP_STEP)[MAP_STEP:, MAP_STEP:]
        how = cv2.INTER_CUBIC if picture.dtype == np.uint8 else cv2.INTER_LINEAR
        sources = np.ascontiguousarray(dense[: shape[0], : shape[1]])
        return cv2.remap(picture, sources, None, how, borderMode=cv2.BORDER_REPLICATE)
