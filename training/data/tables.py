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
from inkwise.training.data.sample import Sample, Skip, tidy_label
from inkwise.training.data.text import as_text

Row = tuple[int, list[str]]  # its line, and its cells

PIXELS = 784
LABEL_HEADINGS = ("label", "labels", "digit", "class", "target", "number", "value", "y", "text")
ID_HEADING = re.compile(r"^$|id$|idx$|index|^(#|n[or]\b|row|unnamed)", re.IGNORECASE)
NUMBER = re.compile(r"[0-9]*[.,]?[0-9]+(e[+-]?[0-9]+)?", re.IGNORECASE)
ZERO_DECIMALS = re.compile(r"(?<=^[0-9])[.,]0+$")
LOOK_AHEAD = 200
MOST_EMPTY_COLUMNS = 28  # more than a line of the picture is missing data, not paper
NO_LABEL = (
    "No column is clearly the label. Add a header that names one `label`, "
    "and put quotes around any label with a comma."
)
TOO_LONG = "it has more cells than the header names. Put quotes around any cell with a comma"


def read_table(
    name: PurePosixPath,
    content: bytes,
    beside: Callable[[], Files],
    skip: Skip,
    listed: set[PurePosixPath],
) -> Iterator[Sample]:
    """Yield a sample a row. The pictures that the table names are added to `listed`."""
    text = as_text(content)
    delimiter = _delimiter(text)
    rows = _rows(text, delimiter)
    head = list(islice(rows, LOOK_AHEAD))
    if any(len(cells) >= PIXELS for _, cells in head):
        return _pixel_rows(name, head, rows, skip)
    return _picture_rows(name, [*head, *rows], delimiter, beside(), skip, listed)


def _delimiter(text: str) -> str:
    """Return the mark that splits the most lines. A comma loses a tie, since numbers hold it."""
    start = text[:50_000].splitlines()[:20]
    return max(
        ";\t|,", key=lambda mark: sum(len(row) > 1 for row in csv.reader(start, delimiter=mark))
    )


def _rows(text: str, delimiter: str) -> Iterator[Row]:
    reader = csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)
    for row in reader:
        if any(cells := list(map(str.strip, row))):
            yield reader.line_num, cells


def _header(above: list[Row]) -> tuple[list[str], int | None]:
    """Return the header among the rows above the data, and the column that it calls a label."""
    for _, cells in reversed(above):
        headings = [cell.lower() for cell in cells]
        for heading in LABEL_HEADINGS:
            if heading in headings and len(headings) > 1:
                return cells, headings.index(heading)
    is_header = bool(above) and sum(map(bool, above[-1][1])) > 1  # a title fills one cell
    return above[-1][1] if is_header else [], None


def _cell(cells: list[str], column: int | None) -> str:
    return cells[column] if column is not None and column < len(cells) else ""


def _numbers(cells: list[str]) -> np.ndarray | None:
    try:
        return np.array(cells, np.float32)
    except ValueError:
        return _numbers([c.replace(",", ".") for c in cells]) if "," in "".join(cells) else None


def _holds_pixels(cells: list[str]) -> bool:
    """Return whether most cells are pixel values. A header that numbers its columns passes 255."""
    numbers = _numbers(list(filter(NUMBER.fullmatch, cells)))
    return numbers is not None and int((numbers <= 255).sum()) > PIXELS // 2


def _pixel_rows(
    name: PurePosixPath, head: list[Row], rest: Iterator[Row], skip: Skip
) -> Iterator[Sample]:
    data = [cells for _, cells in head if len(cells) >= PIXELS and _holds_pixels(cells)]
    if not data:
        raise BadInput(f"It has no row of {PIXELS} pixels from 0 to 255.")
    first = [cells for _, cells in head].index(data[0])
    header, label = _header(head[:first])
    header = header if len(header) >= PIXELS else []
    label, columns = _label_and_pixel_columns(header, label, data)
    empty = [at for at, column in enumerate(columns) if not any(row[column] for row in data)]
    if len(empty) > MOST_EMPTY_COLUMNS:
        raise BadInput(f"{len(empty)} of its {PIXELS} columns of pixels are empty.")
    last = max(label or 0, *columns)
    for line, cells in chain(head[first:], rest):
        place = f"{name}, line {line}"
        pixels = _pixels([cells[c] for c in columns], empty) if len(cells) > last else None
        if pixels is None:
            skip(f"{place}: it is not {PIXELS} numbers and a label.")
        elif NUMBER.fullmatch(_cell(cells, last + 1)) and not _cell(header, last + 1):
            skip(f"{place}: {TOO_LONG}.")
        else:
            is_bytes = np.array_equal(pixels, pixels.clip(0, 255).round())
            digit = ZERO_DECIMALS.sub("", tidy_label(_cell(cells, label)))  # 7.00 fits no 28 x 28
            yield Sample(pixels.astype(np.uint8) if is_bytes else pixels, digit, place)


def _pixels(cells: list[str], empty: list[int]) -> np.ndarray | None:
    """Return a row's pixels, with paper at the places of the table's empty columns."""
    missing = [at for at in empty if not cells[at]]
    for at in missing:
        cells[at] = "0"
    if (pixels := _numbers(cells)) is not None and missing:
        pixels[missing] = np.median(pixels).round()
    return pixels


def _label_and_pixel_columns(
    header: list[str], label: int | None, data: list[list[str]]
) -> tuple[int | None, list[int]]:
    """Return the column of the labels, if the table has any, and those of the pixels in order."""

    def varies(column: int) -> bool:  # as labels do, but not a picture's corner, which is paper
        return len({row[column] for row in data}) > 1

    every = range(min(map(len, data)))
    used = [c for c in every if any(row[c] for row in data)]
    if len(used) <= PIXELS:  # an empty column is padding, unless it is one of the pixels
        is_bare = not header and len(every) == PIXELS + 1 and varies(0)
        used = [c for c in every if c in used or is_bare or _indices(_cell(header, c))]
    if label is None and len(used) > PIXELS and _are_ids(header, data, used[0]):
        del used[0]
    if label is None and len(used) == PIXELS + 1:
        ends = list(filter(varies, (used[0], used[-1])))
        label = ends[0] if len(ends) == 1 else None
    if label is None and len(used) != PIXELS:
        raise BadInput(NO_LABEL)
    # Headings such as pixel12 or 3x4 give the pixels' order, and tell them from other columns.
    others = [c for c in used if c != label]
    numbers = {c: _indices(_cell(header, c)) for c in others}
    numbered = sorted((c for c in others if numbers[c]), key=numbers.__getitem__)
    columns = numbered if len(numbered) == PIXELS else others
    if len(columns) != PIXELS:
        raise BadInput(f"Its rows have {len(columns)} pixels beside the label, not {PIXELS}.")
    return label, columns


def _indices(heading: str) -> list[int]:
    return list(map(int, re.findall(r"\d{1,9}", heading)))


def _are_ids(header: list[str], data: list[list[str]], column: int) -> bool:
    """Return whether a column names its rows, by its heading or by values that never repeat."""
    values = [row[column] for row in data]
    if header and ID_HEADING.search(_cell(header, column)):
        return True
    # A few labels may all differ too, but they are single digits, and under a heading in no order.
    is_long = any(value.isdecimal() and len(value) > 1 for value in values)
    is_counting = bool(header) and len(values) > 2 and "".join(values) in "0123456789"
    return len(set(values)) == len(values) and (is_long or is_counting)


def _picture_rows(
    name: PurePosixPath,
    rows: list[Row],
    delimiter: str,
    files: Files,
    skip: Skip,
    listed: set[PurePosixPath],
) -> Iterator[Sample]:
    first = next((n for n, (_, cells) in enumerate(rows) if _picture_in(cells)), None)
    if first is None:
        raise BadInput(f"It has neither pictures' file names nor {PIXELS} pixels a row.")
    header, label = _header(rows[:first])
    if not header:
        label = _only_other_column([cells for _, cells in rows[first:]])
    if label is None:
        skip(f"{name}: {NO_LABEL}")
    find = _finder(name.parent, files)
    for line, cells in rows[first:]:
        picture = _picture_in(cells)
        place = f"{name}, line {line} ({(picture or cells[0])[:80]})"
        matches = find(as_name(picture)) if picture else []
        listed.update(matches if len(matches) == 1 else ())
        if len(matches) != 1:
            why = "several pictures have that name" if matches else "no such picture is here"
            skip(f"{place}: {why}.")
        elif delimiter == "," and label is not None and _is_split_label(cells, header, label):
            skip(f'{place}: {TOO_LONG}, as in "{cells[label]},{cells[label + 1]}".')
        else:
            yield Sample(files[matches[0]], tidy_label(_cell(cells, label)), str(matches[0]))


def _picture_in(cells: list[str]) -> str | None:
    return next((cell for cell in cells if as_name(cell).suffix.lower() in SUFFIXES), None)


def _only_other_column(rows: list[list[str]]) -> int | None:
    """Return the column beside the file names, if there is exactly one."""
    named = [(cells, picture) for cells in rows if (picture := _picture_in(cells))]
    others = {c for cells, own in named for c, cell in enumerate(cells) if cell and cell != own}
    return others.pop() if len(others) == 1 else None


def _is_split_label(cells: list[str], header: list[str], label: int) -> bool:
    """Return whether a label may run on into the next cell, as 1,5 does without quotes."""
    following = _cell(cells, label + 1)
    is_surplus = len(cells) > len(header) or not _cell(header, label + 1)
    return following[:1].isdecimal() and following != _picture_in(cells) and is_surplus


def _finder(folder: PurePosixPath, files: Files) -> Callable[[PurePosixPath], list[PurePosixPath]]:
    """Return a search for a name beside the table; failing that, anywhere and in any case."""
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
