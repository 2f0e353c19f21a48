"""Files that people typed."""

from charset_normalizer import from_bytes


def as_text(content: bytes) -> str:
    return str(
        from_bytes(content, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=1).best() or ""
    )
