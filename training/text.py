"""Files that people typed."""

from charset_normalizer import from_bytes


def as_text(content: bytes) -> str:
    return str(from_bytes(content).best() or "")
