"""What the serving peers share: the exported network, and a plain crop-and-resize."""

import io
import os

import numpy as np
import onnxruntime
from PIL import Image, ImageOps


def session() -> onnxruntime.InferenceSession:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # faster under load than the default, on two cores
    return onnxruntime.InferenceSession(os.environ["PEER_MODEL"], options)


def crop_and_resize(content: bytes) -> np.ndarray:
    image = ImageOps.invert(Image.open(io.BytesIO(content)).convert("L"))
    digit = ImageOps.contain(image.crop(image.getbbox()), (26, 26), Image.Resampling.BILINEAR)
    square = Image.new("L", (32, 32))
    square.paste(digit, ((32 - digit.width) // 2, (32 - digit.height) // 2))
    return np.asarray(square, np.float32) / 255


def answer(chances: np.ndarray) -> dict[str, object]:
    return {"digit": int(chances[:10].argmax()), "probabilities": chances[:10].tolist()}


prepare = crop_and_resize
if os.environ.get("PEER_NORMALISER"):
    from inkwise.model.digits.preparation import normalise
    from inkwise.model.ink import Ink
    from inkwise.model.normaliser import Normaliser

    normaliser = Normaliser()

    def prepare(content: bytes) -> np.ndarray:
        return normalise(Ink.from_bytes(content), normaliser) / np.float32(255)
