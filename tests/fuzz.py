"""Coverage-guided fuzzing of the parsers: python -m tests.fuzz TARGET -max_total_time=120

It needs atheris. Anything but BadInput is a finding; keep it as a test.
"""

import json
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["inkwise"]):
    from inkwise.app.routes import inputs, tensors
    from inkwise.model.digits.preparation import normalise
    from inkwise.model.errors import BadInput
    from inkwise.model.ink import Ink
    from inkwise.model.limits import Limits
    from inkwise.model.normaliser import Normaliser
    from inkwise.training.data.readers import read_samples

from tests.pictures import STROKES, drawn, saved, written

LIMITS = Limits(max_pixels=100_000)
SCRATCH = Path(tempfile.mkdtemp())


def picture(content):
    ink = Ink.from_bytes(content, LIMITS)
    list(ink.pages())
    normalise(ink, Normaliser())


def request(content):
    with suppress(BadInput):
        tensors.parse(content, str(content.find(b"\0")) if b"\0" in content else None, LIMITS)
    kind = "multipart/form-data" if content.startswith(b"--") else "application/json"
    for load in inputs._split(content, kind, {"boundary": "b"}, LIMITS):
        normalise(load(LIMITS), Normaliser())


def data_set(content):
    file = SCRATCH / ["a.csv", "a.jsonl", "a.npz", "a-images-idx3-ubyte", "a.zip"][content[0] % 5]
    file.write_bytes(content[1:])
    try:
        read_samples(file, "train", lambda reason: None)
    finally:
        file.unlink()


TENSOR = {"inputs": [{"name": "x", "shape": [1], "datatype": "BYTES"}]}
SEEDS = {
    picture: [
        *(
            saved(drawn(4, (48, 48), 30, pen=3), kind)
            for kind in ("PNG", "BMP", "GIF", "TIFF", "JPEG", "PDF")
        ),
        saved(drawn(4, (48, 24), 16, pen=3), "TIFF", dpi=(204, 98)),
        saved(written("12 3\n45", height=14, pen=2, margin=6), "BMP"),
    ],
    request: [
        json.dumps(
            {"inputs": [{"strokes": STROKES[4]}, {"pixels": [[0, 1]] * 3}, {"image": "AA"}]}
        ).encode(),
        json.dumps(TENSOR).encode() + b"\0\0\0\0",
        b'{"inputs": [{"name": "x", "shape": [1, 2], "datatype": "FP32", "data": [1, 2]}]}',
        b'--b\r\nContent-Disposition: form-data; name="file"\r\n\r\nGIF89a\r\n--b--\r\n',
    ],
    data_set: [
        b"\0file;label\na.png;7\n",
        b"\0label," + b"p1," * 784 + b"\n7" + b",0" * 784,
        b'\1{"label": 1, "writer": "a", "strokes": [[[0, 0], [0, 9]]]}\n',
        b'\1[{"label": "4", "kind": "a", "strokes": [{"points": [{"x": "0", "y": 9}]}]}]',
        b"\2PK\3\4",
        b"\3\0\0\x08\3" + b"\0\0\0\1" * 3 + b"\0",
        b"\4PK\5\6" + bytes(18),
    ],
}

if __name__ == "__main__":
    target = next(function for function in SEEDS if function.__name__ == sys.argv[1])
    corpus = Path(tempfile.mkdtemp())
    for number, seed in enumerate(SEEDS[target]):
        (corpus / str(number)).write_bytes(seed)

    def one_input(content):
        with suppress(BadInput):
            target(content or b"\0")

    # atheris keeps every array that a comparison gives, so its own memory grows as it runs.
    atheris.Setup([sys.argv[0], str(corpus), "-rss_limit_mb=10000", *sys.argv[2:]], one_input)
    atheris.Fuzz()
