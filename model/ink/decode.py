"""Image files, known by their content and never by their name."""

import io
import math
import threading
import warnings
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext, suppress
from importlib.util import find_spec
from itertools import product
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError

from inkwise.model.errors import BadInput, TooLarge
from inkwise.model.ink import png
from inkwise.model.ink.grey import Grey, flatten
from inkwise.model.limits import Limits

FORMATS = ["PNG", "JPEG", "GIF", "BMP", "WEBP", "TIFF", "AVIF"]
SUFFIXES = frozenset({
    ".png", ".jpg", ".jpeg", ".jfif", ".gif", ".bmp", ".webp", ".tif", ".tiff", ".avif", ".heic",
    ".heif",
})  # fmt: skip
LONGEST_SIDE = 1600  # a digit that is a fiftieth of the picture still has 20 pixels
# The most memory that each decoder takes for a pixel. 4 for the rest, but 8 if progressive.
BYTES_A_PIXEL = {"WEBP": 17, "AVIF": 14, "HEIF": 14, "TIFF": 8}
HUGE, TOO_HUGE = 200_000_000, 1_000_000_000  # bytes; a process decodes one huge picture at a time
TILE = 1024
ORIENTATION = ExifTags.Base.Orientation
HEIC_BRANDS = (b"ftypheic", b"ftypheix", b"ftyphevc", b"ftypmif1", b"ftypmsf1")

_one_huge = threading.Lock()

# `max_pixels` is the limit here, and is checked before anything is decoded.
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)

if find_spec("pillow_heif"):
    from pillow_heif import register_heif_opener

    register_heif_opener()
    FORMATS.append("HEIF")


def decode(content: bytes, limits: Limits) -> Grey:
    if (grey := if_plain_png(content, limits)) is not None:
        return grey
    with opened(content, limits) as image:
        draft(image, 2 * max(image.size) / LONGEST_SIDE)
        return to_grey(image)


def if_plain_png(content: bytes, limits: Limits) -> Grey | None:
    """The quick way for what canvases send; None for any other file."""
    check_bytes(len(content), limits)
    size = png.plain_size(content)
    if not size or max(size) > LONGEST_SIDE:
        return None
    check_pixels(math.prod(size), limits)
    try:
        return flatten(png.decode_plain(content, size))
    except Exception as error:
        raise _damaged(error) from error


def draft(image: Image.Image, reduction: float) -> None:
    """A JPEG can be decoded at a half, a quarter or an eighth of its size, for less work."""
    if reduction >= 2:
        image.draft(None, (math.ceil(image.width / reduction), math.ceil(image.height / reduction)))


@contextmanager
def opened(content: bytes, limits: Limits, frame: int = 0) -> Iterator[Image.Image]:
    """The picture with only its header read. Whatever then goes wrong becomes `BadInput`."""
    check_bytes(len(content), limits)
    try:
        with Image.open(io.BytesIO(content), formats=FORMATS) as image:
            if frame:
                image.seek(frame)
            check_pixels(image.width * image.height, limits)
            with _one_huge if _memory_for(image) > HUGE else nullcontext(), closing(image):
                yield image
    except BadInput:
        raise
    except (Image.DecompressionBombError, MemoryError) as error:
        raise TooLarge("The picture has too many pixels. Scale it down.") from error
    except UnidentifiedImageError as error:
        raise BadInput(_why_unknown(content)) from error
    except Exception as error:  # each of Pillow's decoders fails in its own way
        raise _damaged(error) from error


def _memory_for(image: Image.Image) -> int:
    each = BYTES_A_PIXEL.get(image.format or "", 8 if image.info.get("progressive") else 4)
    if (needed := each * image.width * image.height) > TOO_HUGE:
        raise TooLarge(
            f"The limit for {image.format} is {TOO_HUGE // each:,} pixels. "
            "Scale the picture down, or save it as PNG."
        )
    return needed


def to_grey(image: Image.Image, longest: int = LONGEST_SIDE) -> Grey:
    image.load()  # a TIFF turns itself upright as it loads
    orientation = 1
    with suppress(Exception):  # damaged notes do not spoil good pixels
        orientation = image.getexif().get(ORIENTATION, 1)
    is_deep = image.mode.startswith(("I", "F"))
    opaque = "L" if image.mode in ("1", "L") else "RGB"
    mode = "F" if is_deep else "RGBA" if image.has_transparency_data else opaque
    small = _reduced(image, mode, -(-max(image.size) // longest))
    if orientation != 1:
        small.getexif()[ORIENTATION] = orientation
        small = ImageOps.exif_transpose(small)
    if not is_deep:
        return flatten(np.asarray(small))
    deep = np.nan_to_num(np.asarray(small)).clip(0)
    return (deep * (255 / (deep.max() or 1))).round().astype(np.uint8)


def _reduced(image: Image.Image, mode: str, factor: int) -> Image.Image:
    """A tile at a time, because each step would otherwise copy all of a huge picture."""

    def converted(part: Image.Image) -> Image.Image:
        if mode == "F":  # `convert` would clip some of these to 8 bits
            return Image.fromarray(np.asarray(part, np.float32))
        return part if part.mode == mode else part.convert(mode)

    if factor == 1:
        return converted(image)
    small = Image.new(mode, (-(-image.width // factor), -(-image.height // factor)))
    side = factor * max(1, TILE // factor)
    for y, x in product(range(0, image.height, side), range(0, image.width, side)):
        tile = image.crop((x, y, min(x + side, image.width), min(y + side, image.height)))
        small.paste(converted(tile).reduce(factor), (x // factor, y // factor))
    return small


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
