"""Plain PNG files, which is what canvases send, decoded several times faster than by Pillow."""

import re
import struct

import kornia_rs
import numpy as np

HEADER = struct.Struct(">16sIIBBxxB")
START = b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"
MODES = {0: "mono", 2: "rgb", 6: "rgba"}
# Chunks that change what the pixels mean: a transparent colour, an orientation, an animation.
SPECIAL = re.compile(b"tRNS|eXIf|zTXt|iTXt|acTL|XML:com.adobe")


def plain_size(content: bytes) -> tuple[int, int] | None:
    """Height and width of an 8-bit PNG that holds pixels and nothing that alters them."""
    if len(content) < HEADER.size or not content.startswith(START):
        return None
    _, width, height, depth, colour, interlaced = HEADER.unpack_from(content)
    is_plain = depth == 8 and colour in MODES and not interlaced and width * height > 0
    before_pixels = content.find(b"IDAT")
    is_plain = is_plain and not SPECIAL.search(content, 0, before_pixels)
    is_plain = is_plain and b"eXIf" not in content and b"Raw profile" not in content
    return (height, width) if is_plain else None


def decode_plain(content: bytes, size: tuple[int, int]) -> np.ndarray:
    pixels = np.asarray(kornia_rs.io.decode_image_png_u8(content, size, MODES[content[25]]))
    return pixels[..., 0] if pixels.shape[2] == 1 else pixels
