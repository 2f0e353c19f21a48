"""A line reader's training: composing, packing, and a run of the command."""

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from inkwise.model import Recognizer
from inkwise.model.reading.symbols import SYMBOLS
from inkwise.training.data.examples import PLACE_SCALE, Examples
from inkwise.training.data.packing import packed
from inkwise.training.data.readers import read_samples
from inkwise.training.synthesis.lettering import synthetic_writer
from inkwise.training.synthesis.lines import write_line
from tests.pictures import written
from tests.support import inkwise

WIDTH, MOST = 200, 8


@given(st.integers(0, 2**32 - 1), st.booleans())
def test_a_composed_line_has_ink_and_a_place_for_each_symbol(seed, is_printed):
    rng = np.random.default_rng(seed)
    line = write_line(None if is_printed else synthetic_writer(rng), None, 9, rng)
    assert set(line.symbols) <= set(SYMBOLS[:-1])
    assert line.centres.shape == (len(line.symbols), 2)
    assert line.picture.dtype == np.uint8
    assert np.ptp(line.picture) > 10 or not line.symbols


@given(st.lists(st.lists(st.integers(0, 9), min_size=1, max_size=MOST), min_size=1, max_size=20))
def test_packing_keeps_every_symbol_under_its_label(texts):
    images = np.zeros((len(texts), 2, WIDTH), np.uint8)
    labels = np.full((len(texts), 2, MOST), -1)
    for image, label, text in zip(images, labels, texts, strict=True):
        for place, digit in enumerate(text):
            image[:, 20 * place + 7 : 20 * place + 14] = digit + 1
            label[:, place] = digit, (20 * place + 10) * PLACE_SCALE // WIDTH
    rows = packed(Examples(images, labels, np.zeros(len(texts), bool)), np.random.default_rng(0))
    row, place = np.nonzero(rows.labels[:, 0] >= 0)
    digits, centres = rows.labels[row, :, place].T
    assert sorted(digits) == sorted(digit for text in texts for digit in text)
    assert (rows.images[row, 0, centres * WIDTH // PLACE_SCALE] == digits + 1).all()
    assert rows.images.sum() == images.sum()
    assert len(rows) < len(texts) or max(map(len, texts)) > 3 or len(texts) == 1


def test_a_folder_named_for_a_fraction_is_not_hidden(tmp_path):
    for folder in (".25", "-1,5", ".cache"):
        (tmp_path / folder).mkdir()
        written("25").save(tmp_path / folder / "a.png")
    assert sorted(sample.label for sample in read_samples(tmp_path, "train")) == ["-1,5", ".25"]


def test_the_shipped_reader_learns_lines_of_ones_own(tmp_path):
    for height in range(40, 60, 2):  # in this hand, a 3 looks like an 8
        (tmp_path / "lines/4830").mkdir(parents=True, exist_ok=True)
        written("4880", height=height).save(tmp_path / f"lines/4830/{height}.png")
    settings = ["data.lines=40", "schedule.epochs=14", "schedule.batch_size=8"]
    settings += ["schedule.validations=1", "optimiser.learning_rate=0.002"]
    options = ["--data", tmp_path / "lines", *(f"--set={setting}" for setting in settings)]
    run = inkwise(
        "train", "number", "--from", "number", "--out", tmp_path / "own.safetensors", *options
    )
    assert run.returncode == 0, run.stderr
    assert Recognizer(tmp_path / "own.safetensors").read(written("4880", height=51)).text == "4830"
