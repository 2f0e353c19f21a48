import os
import sys
import zipfile

import numpy as np
import pytest

from inkwise.model.errors import BadInput, InkwiseError
from inkwise.model.normaliser import Normaliser
from inkwise.training.data import blocks, prepare
from inkwise.training.data.archives import files_at
from inkwise.training.data.sample import Sample

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")


@pytest.fixture(autouse=True)
def three_cores(monkeypatch):
    monkeypatch.setattr(blocks, "usable_cores", lambda: 3)


@pytest.mark.parametrize("count", [0, 1, 4, 5, 9, 38])
def test_every_place_is_made_once_and_in_order(count):
    made = blocks.in_blocks(list, count, 4, "Counting")
    assert [place for block in made for place in block] == list(range(count))


def test_other_processes_do_all_but_the_first_block():
    first, *rest = blocks.in_blocks(lambda _: os.getpid(), 6, 1, "Asking")
    assert first == os.getpid() and os.getpid() not in rest


def test_workers_read_one_zip_without_disturbing_each_other(tmp_path):
    contents = [b"file %d " % number * 200 for number in range(3_000)]
    with zipfile.ZipFile(tmp_path / "set.zip", "w") as archive:
        for number, content in enumerate(contents):
            archive.writestr(f"{number:04}.txt", content)
    readers = list(files_at(tmp_path / "set.zip").values())
    made = blocks.in_blocks(lambda block: [readers[n]() for n in block], 3_000, 100, "Reading")
    assert [content for block in made for content in block] == contents


def test_a_workers_error_reaches_the_caller():
    def make(block):
        if block.start == 3:
            raise BadInput("It is torn.")

    with pytest.raises(BadInput, match="torn"):
        blocks.in_blocks(make, 9, 1, "Failing")


def test_a_worker_that_dies_is_reported():
    with pytest.raises(InkwiseError, match="died"):
        blocks.in_blocks(lambda block: block.start and os._exit(1), 9, 1, "Dying")


def test_examples_and_notes_do_not_depend_on_the_number_of_cores(monkeypatch):
    monkeypatch.setattr(prepare, "BLOCK", 5)
    rng = np.random.default_rng(0)
    samples = [Sample([rng.random((6, 2))], str(n % 10), f"row {n}") for n in range(30)]
    samples.append(Sample(np.zeros((28, 28), np.uint8), "3", "row 30"))

    def made():
        notes, is_validation = [], np.arange(len(samples)) < 4
        arguments = samples, is_validation, 1, Normaliser(), 0, notes.append
        return prepare.varied_examples(*arguments).images.tobytes(), notes

    shared = made()
    monkeypatch.setattr(blocks, "usable_cores", lambda: 1)
    assert shared == made()
    assert shared[1][0] == "Skipped row 30: it is blank."
