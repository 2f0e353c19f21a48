"""CSV files: of 784 pixels and a label a row, or of file names and labels."""

import csv
import io
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from itertools import chain, islice
from pathlib import PurePosixPath

import numpy as np

from inkwise.model.errors import BadInput
from inkwise.model.ink.decode import SUFFIXES
from inkwise.training.data.archives import Files, as_name
from inkwise.training.data.sample import Sample, tidy_label
from inkwise.training.data.text import as_text

Row = tuple[int, list[str]]  # its line, and its cells
Skip = Callable[[str], None]

PIXELS = 784
LABEL_HEADINGS = ("label", "labels", "digit", "class", "target", "number", "value", "y")
LOOK_AHEAD = 200
NO_LABEL = "No column is clearly the label. Add a header that names one `label`."


def read_table(
    name: PurePosixPath, content: bytes, beside: Callable[[], Files], skip: Skip
) -> Iterator[Sample]:
    rows = _rows(as_text(content))
    head = list(islice(rows, LOOK_AHEAD))
    if any(len(cells) >= PIXELS for _, cells in head):
        return _pixel_rows(name, head, rows, skip)
    return _picture_rows(name, [*head, *rows], beside(), skip)


def _rows(text: str) -> Iterator[Row]:
    start = text[:50_000].splitlines()[:20]
    delimiter = max(
        ";\t|,", key=lambda mark: sorted(map(len, csv.reader(start, delimiter=mark)))[::-1]
    )
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        if any(cell.strip() for cell in cells):
            yield reader.line_num, cells


def _label_heading(rows: list[Row]) -> int | None:
    """The column that the nearest header above the data calls a label."""
    for _, cells in reversed(rows):
        headings = [cell.strip().lower() for cell in cells]
        for heading in LABEL_HEADINGS:
            if heading in headings and len(headings) > 1:
                return headings.index(heading)
    return None


def _numbers(cells: list[str]) -> np.ndarray | None:
    try:
        return np.array(cells, np.float32)
    except ValueError:
        return _numbers([c.replace(",", ".") for c in cells]) if "," in "".join(cells) else None


def _pixel_rows(
    name: PurePosixPath, head: list[Row], rest: Iterator[Row], skip: Skip
) -> Iterator[Sample]:
    def is_data(cells: list[str]) -> bool:
        middle = _numbers(cells[PIXELS // 2 : PIXELS - 1]) if len(cells) >= PIXELS else None
        return middle is not None and middle.max() <= 255  # a header may number its columns

    first = next((place for place, (_, cells) in enumerate(head) if is_data(cells)), len(head))
    data = [cells for _, cells in head[first:] if is_data(cells)]
    label, columns = _label_and_pixel_columns(head[:first], data)
    last = max(label or 0, *columns)
    for line, cells in chain(head[first:], rest):
        pixels = _numbers([cells[c] for c in columns]) if len(cells) > last else None
        if pixels is None:
            skip(f"{name}, line {line}: it is not {PIXELS} numbers and a label.")
            continue
        is_bytes = np.array_equal(pixels, pixels.clip(0, 255).round())
        stored = pixels.astype(np.uint8) if is_bytes else pixels
        yield Sample(
            stored, "" if label is None else tidy_label(cells[label]), f"{name}, line {line}"
        )


def _label_and_pixel_columns(
    above: list[Row], data: list[list[str]]
) -> tuple[int | None, list[int]]:
    filled = [c for c in range(min(map(len, data), default=0)) if any(row[c] for row in data)]
    label = _label_heading(above)
    if label is None and len(filled) == PIXELS + 1:
        # A picture's corner is always paper, so the end that varies holds the labels.
        ends = [end for end in (filled[0], filled[-1]) if len({row[end] for row in data}) > 1]
        label = ends[0] if len(ends) == 1 else None
    if label is None and len(filled) != PIXELS:
        raise BadInput(NO_LABEL)
    # Headings such as pixel12 or 3x4 give the pixels' order, and tell them from other columns.
    headings = enumerate(above[-1][1] if above else ())
    numbers = {c: list(map(int, re.findall(r"\d{1,9}", heading))) for c, heading in headings}
    numbered = sorted((c for c in filled if c != label and numbers.get(c)), key=numbers.__getitem__)
    columns = numbered if len(numbered) == PIXELS else [c for c in filled if c != label]
    if len(columns) != PIXELS:
        raise BadInput(f"Its rows have {len(columns)} pixels beside the label, not {PIXELS}.")
    return label, columns


def _picture_rows(
    name: PurePosixPath, rows: list[Row], files: Files, skip: Skip
) -> Iterator[Sample]:
    def picture_in(cells: list[str]) -> int | None:
        names = (as_name(cell.strip()) for cell in cells)
        return next((c for c, n in enumerate(names) if n.suffix.lower() in SUFFIXES), None)

    listed = [
        (line, cells, column) for line, cells in rows if (column := picture_in(cells)) is not None
    ]
    if not listed:
        raise BadInput(f"It has neither pictures' file names nor {PIXELS} pixels a row.")
    above = [row for row in rows if row[0] < listed[0][0]]
    label = _label_heading(above)
    has_header = bool(above) and sum(bool(cell.strip()) for cell in above[-1][1]) > 1
    others = {
        c for _, row, own in listed for c, cell in enumerate(row) if cell.strip() and c != own
    }
    if label is None and not has_header and len(others) == 1:
        (label,) = others
    if label is None:
        skip(f"{name}: {NO_LABEL}")
    find = _finder(name.parent, files)
    for line, cells in (row for row in rows if row[0] >= listed[0][0]):
        column = picture_in(cells)
        matches = find(as_name(cells[column].strip())) if column is not None else []
        if len(matches) != 1:
            why = "several pictures have that name" if matches else "no such picture is here"
            skip(f"{name}, line {line} ({cells[column or 0].strip()[:80]}): {why}.")
            continue
        tidy = tidy_label(cells[label] if label is not None and label < len(cells) else "")
        yield Sample(files[matches[0]], tidy, str(matches[0]))


def _finder(folder: PurePosixPath, files: Files) -> Callable[[PurePosixPath], list[PurePosixPath]]:
    """Finds a name beside the table; failing that, anywhere and in any letter case."""
    by_name = defaultdict(list)
    for file in files:
        by_name[file.name.lower()].append(file)

    def find(wanted: PurePosixPath) -> list[PurePosixPath]:
        if folder / wanted in files:
            return [folder / wanted]
        namesakes = by_name[wanted.name.lower()]
        same_folder = [f for f in namesakes if f.parent.name.lower() == wanted.parent.name.lower()]
        return same_folder or namesakes

    return find
