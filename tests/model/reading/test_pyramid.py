import shutil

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


@given(st.integers(1, 700), st.integers(1, 700))
def test_tiles_give_the_maps_of_the_whole_page(height, width):
    page = np.random.default_rng(0).integers(0, 256, (height, width), np.uint8)
    finest = Pyramid(lambda tiles: far_sighted(tiles[0])[None])(page)[-1]
    whole = far_sighted(local_contrast(page))
    assert (finest.scale, finest.maps.shape) == (1, whole.shape)
    assert np.abs(finest.maps - whole)[..., Channel.HEIGHT].max() < 1e-3


def test_the_shipped_detectors_boxes_do_not_depend_on_where_tiles_meet(monkeypatch):
    text = "\n".join(f"{'7' * (row + 1)}305 81462 9{row}670" for row in range(8))
    page = np.asarray(written(text, height=20, pen=2))
    assert min(page.shape) > 256
    levels, found = Pyramid(runner(load_detector())), []
    for tile in 512, 256, 128:
        monkeypatch.setattr(pyramid, "TILE", tile)
        boxes = sorted((own.box for own in detect(levels(page))), key=lambda b: 100 * b.y + b.x)
        found.append(np.array([cv2.boundingRect(box.corners.astype(np.float32)) for box in boxes]))
    whole, *tiled = found
    for boxes in tiled:
        assert len(boxes) == len(whole) == 24
        assert np.abs(boxes[:, None] - whole).max(axis=2).min(axis=0).max() <= 2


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
