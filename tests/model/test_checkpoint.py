import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
import safetensors.numpy

from inkwise.model import InkwiseError
from inkwise.model.catalogue import catalogue, locate
from inkwise.model.checkpoint import Checkpoint, Header
from inkwise.model.errors import BadCheckpoint
from inkwise.model.storage import write_atomically


def test_a_saved_checkpoint_opens_the_same(tmp_path):
    original = Checkpoint.load(locate("rnn"))
    original.save(tmp_path / "copy.safetensors")
    copy = Checkpoint.load(tmp_path / "copy.safetensors")
    assert copy.header == original.header
    np.testing.assert_equal(copy.weights, original.weights)


def test_a_checkpoint_opens_without_jax():
    """Bulk prediction forks its decoders after that, and they work while JAX starts."""
    program = (
        "import sys, pathlib; from inkwise.model.checkpoint import Checkpoint; "
        "Checkpoint.load(pathlib.Path(sys.argv[1])); sys.exit('jax' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", program, locate("rnn")], check=True)


def test_shipped_weights_are_small():
    assert sum(file.stat().st_size for file in catalogue().values()) < 25_000_000


def rewritten(file, change):
    tensors = safetensors.numpy.load_file(file)
    header = Checkpoint.load(file).header.model_dump()
    change(tensors, header)
    safetensors.numpy.save_file(tensors, file, {"inkwise": json.dumps(header)})


@pytest.mark.parametrize(
    ("damage", "reason"),
    [
        (lambda f: f.write_bytes(f.read_bytes()[:-9]), "not a usable checkpoint"),
        (lambda f: f.write_bytes(b""), "not a usable checkpoint"),
        (lambda f: safetensors.numpy.save_file({"a": np.ones(1)}, f), "did not write it"),
        (lambda f: rewritten(f, lambda t, h: t.pop("0.lstm1.bias")), "lstm1.bias is missing"),
        (lambda f: rewritten(f, lambda t, h: t["0.lstm1.bias"].fill(np.nan)), "not finite"),
        (lambda f: rewritten(f, lambda t, h: t["0.lstm1.bias"].fill(0.5)), "checksum"),
        (lambda f: rewritten(f, lambda t, h: h.update(format=99)), "newer Inkwise"),
        (lambda f: safetensors.numpy.save_file({}, f, {"inkwise": "[" * 100_000}), "overflow"),
    ],
)
def test_damage_is_named_with_its_file(tmp_path, damage, reason):
    file = tmp_path / "mine.safetensors"
    shutil.copy(locate("rnn"), file)
    damage(file)
    with pytest.raises(BadCheckpoint, match=reason) as caught:
        Checkpoint.load(file)
    assert "mine.safetensors" in str(caught.value)


def test_a_failed_write_leaves_the_old_file(tmp_path):
    file = tmp_path / "kept"
    file.write_bytes(b"old")
    with pytest.raises(TypeError):
        write_atomically(file, "not bytes")
    assert (file.read_bytes(), list(tmp_path.iterdir())) == (b"old", [file])


def test_an_ensemble_is_not_one_network():
    with pytest.raises(InkwiseError, match="prune needs one network"):
        Checkpoint.load(locate("ensemble")).single("prune")


def test_an_ensemble_shares_the_limit_on_weights():
    layers = [{"kind": "dense", "features": 20_000}, {"kind": "dense", "features": 10}]
    with pytest.raises(ValueError, match="weights in all"):
        Header(members=[{"spec": {"layers": layers}}] * 32)
