import shutil
from unittest.mock import patch

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from inkwise.model import Recognizer
from inkwise.model.catalogue import locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.errors import BadCheckpoint
from inkwise.model.networks.engine import runner
from inkwise.model.reading import pyramid
from inkwise.model.reading.cores import boxes_in
from inkwise.model.reading.detection import detect
from inkwise.model.reading.maps import NEUTRAL, STRIDE, Channel, local_contrast
from inkwise.model.reading.pyramid import OVERLAP, Pyramid, load_detector
from tests.pictures import written


def far_sighted(tile):
    """Returns maps in which each cell tells of two pixels, as far off as the overlap allows."""
    wide = np.pad(tile / 255, OVERLAP, constant_values=NEUTRAL / 255)
    reach = 2 * OVERLAP
    before, after = wide[:-reach, :-reach], wide[reach:, reach:]
    maps = np.zeros((*tile[::STRIDE, ::STRIDE].shape, len(Channel)))
    maps[..., Channel.HEIGHT] = (before + 2 * after)[::STRIDE, ::STRIDE] / 3
    maps[..., Channel.SMALL] = -9
    return maps


@given(st.integers(1, 700), st.integers(1, 700), st.sampled_from([100, 250, pyramid.TILE]))
def test_tiles_give_the_maps_of_the_whole_page(height, width, tile):
    page = np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)
    with patch.object(pyramid, "TILE", tile):
        finest = Pyramid(lambda tiles: far_sighted(tiles[0])[None])(page)[-1]
    whole = far_sighted(local_contrast(page))
    assert (finest.scale, finest.maps.shape) == (1, whole.shape)
    assert np.abs(finest.maps - whole)[..., Channel.HEIGHT].max() < 1e-3


def test_the_shipped_detectors_boxes_do_not_depend_on_where_tiles_meet(monkeypatch):
    text = "\n".join(f"{'7' * (row + 1)}305 81462 9{row}670" for row in range(8))
    page = np.asarray(written(text, height=20, pen=2))
    assert min(page.shape) > 256
    levels, found = Pyramid(runner(load_detector())), []
    for tile in 768, 200, 64:
        monkeypatch.setattr(pyramid, "TILE", tile)
        boxes = sorted((own.box for own in detect(levels(page))), key=lambda b: 100 * b.y + b.x)
        found.append(np.array([cv2.boundingRect(box.corners.astype(np.float32)) for box in boxes]))
    whole, *tiled = found
    for boxes in tiled:
        assert len(boxes) == len(whole) == 24
        assert np.abs(boxes[:, None] - whole).max(axis=2).min(axis=0).max() <= 2


class Watched:
    """The shipped detector, with a count of the pixels that it is shown."""

    def __init__(self):
        self.pixels, self._run = 0, runner(load_detector())

    def __call__(self, tiles):
        self.pixels += tiles.size
        return self._run(tiles)


def test_a_large_page_is_seen_in_full_only_around_its_small_writing():
    page, small = np.full((1500, 1500), 255, np.uint8), np.asarray(written("40381", 13, pen=1))
    page[700:, 690:][: len(small), : small.shape[1]] = small  # It lies where four tiles meet.
    levels = Pyramid(detector := Watched())(page)
    (found,) = boxes_in(levels[-1])
    assert 0 < found.box.x - 690 < small.shape[1] and found.box.width > 3 * found.box.height
    assert detector.pixels < 0.6 * page.size


@pytest.mark.parametrize(("height", "is_seen_in_full"), [(22, True), (44, False)])
def test_a_small_picture_of_tall_writing_is_not_seen_in_full(height, is_seen_in_full):
    picture = np.asarray(written("40381", height, pen=3))
    levels = Pyramid(runner(load_detector()))(picture)
    assert len(detect(levels)) == 1
    assert next(level for level in levels if level.scale == 1).maps.any() == is_seen_in_full


def test_a_detector_beside_a_reader_is_used(tmp_path):
    reader = shutil.copy(locate("number"), tmp_path / "mine.safetensors")
    assert Recognizer(reader).read(written("305")).text == "305"

    blind = load_detector()
    bias = f"{blind.specs[0].plan[-1].name}.bias"
    weights = blind.weights[0] | {bias: blind.weights[0][bias] - 100}
    Checkpoint(blind.header, [weights]).save(tmp_path / "detector.safetensors")
    assert Recognizer(reader).read(written("305")).status == "blank"

    shutil.copy(locate("cnn"), tmp_path / "detector.safetensors")
    with pytest.raises(BadCheckpoint, match="is not a detector"):
        Recognizer(reader).read(written("305"))
