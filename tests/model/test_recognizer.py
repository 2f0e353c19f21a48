import os
import subprocess
import sys

import jax
import numpy as np
import pytest

from inkwise.model import Ink, InkwiseError, Recognizer
from inkwise.model.answers import Calibration
from inkwise.model.catalogue import catalogue
from tests.pictures import STROKES, drawn, saved

DIGIT_MODELS = ["cnn", "mlp", "rnn", "ensemble"]
WITHOUT_JAX = """
import sys
from inkwise.model import Recognizer

rnn = Recognizer("rnn", "cpu")
explained = rnn.explain("3.png", exact=[layer.name for layer in rnn.checkpoint.specs[0].plan])
text = Recognizer("number", "cpu").read("3.png").text
slow_imports = {"jax", "scipy.ndimage"} & sys.modules.keys()
print(rnn.predict("3.png").digit, explained["digit"], text, slow_imports)
"""


@pytest.mark.parametrize("model", DIGIT_MODELS)
def test_shipped_models_read_drawings_and_refuse_scribbles(shipped, model):
    answers = shipped(model).predict_many(Ink.from_strokes(STROKES[d]) for d in range(10))
    assert [answer.digit for answer in answers] == list(range(10))
    assert all(sum(answer.probabilities) == pytest.approx(1) for answer in answers)
    scribble = np.random.default_rng(0).random((1, 30, 2)).tolist()
    refusal = shipped(model).predict(Ink.from_strokes(scribble))
    assert (refusal.status, refusal.digit) == ("not_a_digit", None)


def test_every_kind_of_source(shipped, tmp_path):
    image, file = drawn(6), tmp_path / "misnamed.jpg"
    file.write_bytes(saved(image))
    sources = [image, file, str(file), saved(image), np.asarray(image), np.asarray(image).tolist()]
    assert len({repr(shipped("cnn").predict(source)) for source in sources}) == 1


@pytest.mark.parametrize("count", [2, 3, 5, 13, 37])
def test_a_batch_answers_as_one_by_one(shipped, count):
    sources = [drawn(n % 10, pen=4 + n // 2) if n % 7 else [[0]] for n in range(count)]
    for together, source in zip(shipped("cnn").predict_many(sources), sources, strict=True):
        alone = shipped("cnn").predict(source)
        assert (together.status, together.digit) == (alone.status, alone.digit)
        assert together.confidence == pytest.approx(alone.confidence, abs=1e-5)


def test_a_cpu_predicts_explains_and_reads_without_jax_and_sends_no_reports(tmp_path):
    (tmp_path / "3.png").write_bytes(saved(drawn(3)))
    ignored = ("ORT_DISABLE_TELEMETRY", "XDG_CACHE_HOME")
    environment = {name: value for name, value in os.environ.items() if name not in ignored}
    run = subprocess.run(
        [sys.executable, "-c", WITHOUT_JAX],
        env=environment | {"HOME": str(tmp_path)},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.stdout == "3 3 3 set()\n", run.stderr
    # ONNX Runtime would keep an identifier of the machine, and its reports, in the home folder.
    assert [file.name for file in tmp_path.iterdir()] == ["3.png"]


def test_statuses():
    scores = np.zeros((5, 12))
    scores[0, 7] = scores[2, 10] = scores[3, 11] = 20
    scores[1, [3, 5]] = 21, 20
    scores[4, 2] = 7
    calibration = Calibration(ok_confidence=0.95)
    assert [verdict[:2] for verdict in calibration.verdicts(scores)] == [
        ("ok", 7),
        ("uncertain", 3),
        ("not_a_digit", None),
        ("several_digits", None),
        ("ok", 2),
    ]
    assert calibration.verdicts(scores, min_confidence=0.999)[4][0] == "uncertain"


def test_an_unknown_model_lists_the_known():
    with pytest.raises(InkwiseError, match=", ".join(catalogue())):
        Recognizer("cnnn")


@pytest.mark.skipif(jax.default_backend() == "gpu", reason="this machine has a GPU")
def test_a_missing_gpu_names_the_extra():
    with pytest.raises(InkwiseError, match="`gpu` extra"):
        Recognizer(device="gpu")
