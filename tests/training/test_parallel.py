"""Several devices and several processes, for real."""

import os
import subprocess
import time

import numpy as np
import pytest

from inkwise.model.checkpoint import Checkpoint
from inkwise.training.recipe import load_recipe
from inkwise.training.train import train
from tests.support import INKWISE, free_port, inkwise
from tests.training.short import TINY, options

# Plain descent on smooth units, since Adam and ReLU would magnify the rounding.
CHANGES = [*TINY, "optimiser.kind=sgd", "network.layers.0.activation=tanh", "schedule.epochs=8"]


@pytest.fixture
def on_one_device(tmp_path):
    return train(load_recipe("mlp", CHANGES), tmp_path / "one").weights[0]


def assert_close(file, expected):
    for name, values in Checkpoint.load(file).weights[0].items():
        np.testing.assert_allclose(values, expected[name], atol=1e-4)


def two_processes(out, *more, **variables):
    command = [INKWISE, "train", "mlp", "--out", out, *options(CHANGES), *more]
    command += ["--coordinator", f"127.0.0.1:{free_port()}", "--processes", "2", "--rank"]
    return [
        subprocess.Popen([*command, rank], env=os.environ | variables, stderr=subprocess.PIPE)
        for rank in "01"
    ]


def test_several_devices_reach_the_one_device_result(on_one_device, tmp_path):
    run = inkwise(
        "train", "mlp", "--out", tmp_path / "four", *options(CHANGES), JAX_NUM_CPU_DEVICES="4"
    )
    assert "4 x cpu" in run.stderr, run.stderr
    assert_close(tmp_path / "four", on_one_device)


def test_two_processes_resume_after_one_is_killed(on_one_device, tmp_path):
    out, saved = tmp_path / "two", tmp_path / "two.resume"
    first, second = two_processes(out, INKWISE_SAVE_SECONDS="0")
    while not saved.exists() and first.poll() is None:
        time.sleep(0.002)
    second.kill()
    first.communicate(timeout=200)
    assert first.returncode != 0 and saved.exists() and not out.exists()

    messages = [process.communicate(timeout=200)[1] for process in two_processes(out, "--resume")]
    assert b"2 x cpu" in messages[0] and b"no " + bytes(saved) not in messages[0], messages
    assert_close(out, on_one_device)
