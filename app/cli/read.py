"""`inkwise read`."""

import csv
import io
import json
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkwise.app.cli.predict import JsonOption, pictures
from inkwise.model.catalogue import DEFAULT_READER
from inkwise.model.errors import BadInput
from inkwise.training.command import DeviceOption, OverwriteOption, check_writable

if TYPE_CHECKING:
    from inkwise.model.reading.results import Reading

COLUMNS = ("file", "page", "line", "text", "status", "confidence", "error")


def read(
    paths: Annotated[
        list[Path], typer.Argument(metavar="FILE...", help="Pictures, PDFs, folders.")
    ],
    model: Annotated[
        str, typer.Option(metavar="M", help="A line reader's name or path.")
    ] = DEFAULT_READER,
    as_json: JsonOption = False,
    table: Annotated[
        Path | None,
        typer.Option("--csv", metavar="FILE", dir_okay=False, help="Write a row for each number."),
    ] = None,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="A stricter `ok`.")] = 0,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Read whole numbers and pages. Exits with 1 if a file could not be read."""
    from inkwise.app.settings import load_settings
    from inkwise.model.recognizer import Recognizer
    from inkwise.model.storage import write_atomically
    from inkwise.training.progress import tracked

    if table:
        check_writable(table, overwrite)
    files, limits = list(pictures(paths, ".pdf")), load_settings()
    recognizer, failed = Recognizer(model, device), False
    # The byte-order mark makes Excel read the names as UTF-8.
    sheet = io.StringIO("\ufeff")
    sheet.seek(1)
    rows = csv.DictWriter(sheet, COLUMNS)
    rows.writeheader()
    for file in tracked(files, "Reading") if table else files:
        name = typer.format_filename(file)
        try:
            reading = recognizer.read(file, min_confidence, limits)
        except BadInput as error:
            failed = True
            rows.writerow({"file": _as_text(name), "status": "error", "error": error})
            if as_json:
                print(json.dumps({"file": name, "error": str(error)}))
            else:
                typer.echo(f"{name}: {error}", err=True)
            continue
        rows.writerows({"file": _as_text(name)} | row for row in _rows(reading))
        if as_json:
            print(json.dumps({"file": name} | asdict(reading)))
        elif not table:
            for line in reading.lines:
                print(f"{name}: {line.text} ({line.status}, {line.confidence:.1%})")
            if not reading.lines:
                print(f"{name}: {reading.status}")
    if table:
        write_atomically(table, sheet.getvalue().encode())
    raise typer.Exit(int(failed))


def _rows(reading: "Reading") -> Iterator[dict[str, object]]:
    if not reading.lines:
        yield {"status": reading.status}
    for place, line in enumerate(reading.lines, 1):
        for number in line.numbers:
            found = {"text": number.text, "status": number.status, "confidence": number.confidence}
            yield {"page": line.page, "line": place} | found


def _as_text(name: str) -> str:
    """A spreadsheet would run a name such as =cmd.png; ./=cmd.png is the same file."""
    return f"./{name}" if name.lstrip().startswith(("=", "+", "-", "@")) else name
