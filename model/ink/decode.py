"""Image files, known by their content and never by their name."""

import io
import math
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image, ImageOps, UnidentifiedImageError

from inkwise.model.errors import BadInput, TooLarge
from inkwise.model.ink import png
from inkwise.model.ink.grey import Grey, flatten, shrink
from inkwise.model.limits import Limits

FORMATS = ["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "AVIF"]
SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in [
        "png",
        "jpg",
        "jpeg",
        "jfif",
        "gif",
        "bmp",
        "webp",
        "tif",
        "tiff",
        "avif",
        "heic",
        "heif",
    ]
)
LONGEST_SIDE = 1600  # a digit that is a fiftieth of the picture still has 20 pixels
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")

# `max_pixels` is the limit here, and is checked before anything is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

if find_spec("pillow_heif"):
    from pillow_heif import register_heif_opener

    register_heif_opener()
    FORMATS.append("HEIF")


def decode(content: bytes, limits: Limits) -> Grey:
    check_bytes(len(content), limits)
    if (size := png.plain_size(content)) and max(size) <= LONGEST_SIDE:
        check_pixels(math.prod(size), limits)
        try:
            return flatten(png.decode_plain(content, size))
        except Exception as error:
            raise _damaged(error) from error
    with opened(content, limits) as image:
        draft(image, 2 * max(image.size) / LONGEST_SIDE)
        return to_grey(image)


def draft(image: Image.Image, reduction: float) -> None:
    """A JPEG can be decoded at a half, a quarter or an eighth of its size, for less work."""
    if reduction >= 2:
        image.draft(None, (math.ceil(image.width / reduction), math.ceil(image.height / reduction)))


@contextmanager
def opened(content: bytes, limits: Limits) -> Iterator[Image.Image]:
    """The picture with only its header read. Whatever then goes wrong becomes `BadInput`."""
    check_bytes(len(content), limits)
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            check_pixels(image.width * image.height, limits)
            yield image
    except BadInput:
        raise
    except Image.DecompressionBombError as error:
        raise TooLarge("The picture has too many pixels. Scale it down.") from error
    except UnidentifiedImageError as error:
        raise BadInput(_why_unknown(content)) from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise _damaged(error) from error


def to_grey(image: Image.Image, longest: int = LONGEST_SIDE) -> Grey:
    if image.getexif():
        image = ImageOps.exif_transpose(image)
    if image.mode.startswith(("I", "F")):  # `convert` would clip these to 8 bits
        deep = np.nan_to_num(shrink(np.asarray(image, np.float32), longest)).clip(0)
        return (deep * (255 / (deep.max() or 1))).round().astype(np.uint8)
    opaque = "L" if image.mode in ("1", "L") else "RGB"
    mode = "RGBA" if image.has_transparency_data else opaque
    if image.mode != mode:
        image = image.convert(mode)
    if (factor := -(-max(image.size) // longest)) > 1:
        image = image.reduce(factor)
    return flatten(np.asarray(image))


def read_file(path: Path, limits: Limits) -> bytes:
    try:
        check_bytes(path.stat().st_size, limits)
        return path.read_bytes()
    except OSError as error:
        raise BadInput(f"Cannot open {path}: {error.strerror}.") from error


def check_bytes(count: int, limits: Limits) -> None:
    if count > limits.max_bytes:
        raise TooLarge(
            f"The input is larger than the limit of {limits.max_bytes:,} bytes. "
            "Scale the picture down, or send fewer at once."
        )


def check_pixels(count: int, limits: Limits) -> None:
    if count > limits.max_pixels:
        raise TooLarge(
            f"The picture has {count:,} pixels and the limit is {limits.max_pixels:,}. "
            "Scale it down."
        )


def _damaged(error: Exception) -> BadInput:
    return BadInput(f"The picture is damaged ({error}). Save it again.")


def _why_unknown(content: bytes) -> str:
    if not content:
        return "The file is empty. Send a picture."
    if content[4:12] in HEIC_BRANDS and "HEIF" not in FORMATS:
        return (
            "This is a HEIC photo. Install the `heic` extra (pip install '.[heic]', "
            "which adds pillow-heif), or save the photo as JPEG."
        )
    if content.startswith(b"%PDF"):
        return "This is a PDF. Send it to `read`, or send a picture of one digit."
    return f"This is not a picture, or its header is damaged. Send one of {', '.join(FORMATS)}."
