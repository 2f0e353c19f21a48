"""The cache of compiled programs."""

import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from inkwise.training.engine import programs
from inkwise.training.engine.programs import cached_program


def times(factor, key="key"):
    """Under one key, the answer shows which factor was compiled first."""

    def lower():
        return jax.jit(lambda value: value * factor).lower(np.float32(1))

    return cached_program(key, jax.devices()[:1], lower)(np.float32(1))


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("INKWISE_CACHE", str(tmp_path / "cache"))


def test_a_program_is_kept_unless_others_could_have_written_it(tmp_path):
    assert (times(2), times(3)) == (2, 2)
    (file,) = tmp_path.glob("cache/programs/*")
    file.chmod(0o660)
    assert times(3) == 3


def test_work_goes_on_without_a_cache(tmp_path):
    (tmp_path / "cache").write_text("no folder")
    assert (times(2), times(3)) == (2, 3)


def test_the_least_recently_used_program_goes(tmp_path, monkeypatch):
    assert (times(2, "used"), times(2, "unused")) == (2, 2)
    files = list(tmp_path.glob("cache/programs/*"))
    for file in files:
        os.utime(file, (0, 0))
    monkeypatch.setattr(programs, "CACHE_BYTES", 2.5 * files[0].stat().st_size)
    assert (times(3, "used"), times(3, "new")) == (2, 3)
    assert (times(4, "used"), times(4, "new"), times(4, "unused")) == (2, 3, 4)


def test_processors_of_two_makers_differ(tmp_path, monkeypatch):
    monkeypatch.setattr(programs, "CPU_INFO", tmp_path / "cpuinfo")

    def processor(vendor, clock):
        programs.CPU_INFO.write_text(f"vendor_id\t: {vendor}\ncpu MHz\t: {clock}\nflags\t: avx2\n")
        return programs._processor()

    assert (
        processor("GenuineIntel", 1) == processor("GenuineIntel", 2) != processor("AuthenticAMD", 1)
    )


def test_jaxs_own_cache_does_not_spoil_ours(tmp_path):
    """The second run finds its program only in JAX's cache, and the third reads what that left."""
    program = (
        "import jax, numpy as np; from inkwise.training.engine.programs import cached_program\n"
        "x = np.ones(9, 'f'); lower = lambda: jax.jit(lambda x: jax.numpy.tanh(x) + x).lower(x)\n"
        "assert cached_program(1, jax.devices()[:1], lower)(x)[0] > 1.7"
    )
    jaxs = {
        "JAX_COMPILATION_CACHE_DIR": str(tmp_path),
        "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    }
    for ours in "abb":
        variables = os.environ | jaxs | {"INKWISE_CACHE": str(tmp_path / ours)}
        subprocess.run([sys.executable, "-c", program], env=variables, check=True)
