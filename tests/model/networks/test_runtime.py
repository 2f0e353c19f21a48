"""Devices, forks and memory."""

import subprocess
import sys
from unittest.mock import Mock

import pytest

from inkwise.model.networks import runtime

BROKEN_GPU = """
from jax._src import xla_bridge
xla_bridge.register_backend_factory("broken", lambda: 1 / 0, priority=500, fail_quietly=False)
"""
IN_A_FORKED_CHILD = """
import multiprocessing
import numpy as np
from inkwise.model import Recognizer
from inkwise.model.networks.accelerated import AcceleratedRunner
from inkwise.model.networks.runtime import choose_device

recognizer = Recognizer("lenet5", "cpu")
stroke = [[0] * 9] + [[0] * 4 + [255] + [0] * 4] * 7 + [[0] * 9]

def predict():
    return recognizer.predict(np.uint8(stroke)).digit

def predict_here_and_forked():
    print(predict(), flush=True)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        print(pool.apply_async(predict).get(60), flush=True)

predict_here_and_forked()
recognizer.logits = AcceleratedRunner(recognizer.checkpoint, choose_device("cpu"))
predict_here_and_forked()
"""


def python(program):
    return subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)


def test_the_cpu_starts_no_other_backend_and_only_jax_refuses_a_forked_child():
    run = python(BROKEN_GPU + IN_A_FORKED_CHILD)
    assert run.stdout == "1\n1\n1\n"
    assert "InkwiseError: This process was forked" in run.stderr


@pytest.mark.parametrize(
    ("largest", "settings"),
    [
        (2**30, {"M_MMAP_THRESHOLD": 2**29, "M_TRIM_THRESHOLD": 2**30, "M_ARENA_MAX": 1}),
        (2**25, {"M_MMAP_THRESHOLD": 2**25, "M_TRIM_THRESHOLD": 2**30}),
        (0, {}),
    ],
)
def test_malloc_is_tuned_only_as_far_as_glibc_allows(monkeypatch, largest, settings):
    accepted = {}

    def mallopt(option, value):
        if option == runtime.M_MMAP_THRESHOLD and value > largest:
            return 0
        accepted[option] = value
        return 1

    monkeypatch.setattr(runtime.platform, "libc_ver", lambda: ("glibc", "2.31"))
    monkeypatch.setattr(runtime.ctypes, "CDLL", lambda _: Mock(mallopt=mallopt))
    runtime.keep_freed_memory(2**29)
    assert accepted == {getattr(runtime, name): value for name, value in settings.items()}
