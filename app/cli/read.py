"""`inkwise read`."""

import json
from collections import Counter
from contextlib import ExitStack, closing
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from inkwise.app.cli.options import STANDARD_STREAM, DeviceOption, JsonOption, OverwriteOption
from inkwise.app.cli.outputs import CSV, XLSX, output
from inkwise.model.catalogue import DEFAULT_READER
from inkwise.model.errors import BadInput, InkwiseError
from inkwise.model.storage import write_atomically

if TYPE_CHECKING:
    from inkwise.app.cli.reports import FormReport, NumberReport
    from inkwise.model.limits import Limits
    from inkwise.model.sheets.spreadsheet import Format, Spreadsheet

NOT_REACHED = "The command was stopped before this file."


def _file_option(name: str, description: str) -> Any:
    return typer.Option(name, metavar="FILE", dir_okay=False, help=description)


def read(
    paths: Annotated[
        list[Path],
        typer.Argument(metavar="FILE...", help="Pictures, PDFs, folders, or - for standard input."),
    ],
    model: Annotated[
        str, typer.Option(metavar="M", help="A line reader's name or path.")
    ] = DEFAULT_READER,
    as_json: JsonOption = False,
    csv: Annotated[Path | None, _file_option("--csv", "Write a spreadsheet as CSV.")] = None,
    xlsx: Annotated[Path | None, _file_option("--xlsx", "Write a spreadsheet as XLSX.")] = None,
    form_file: Annotated[Path | None, _file_option("--form", "Read this form's fields.")] = None,
    only_tables: Annotated[
        bool, typer.Option("--tables", help="Print or write only the grids of tables.")
    ] = False,
    min_confidence: Annotated[float, typer.Option(min=0, max=1, help="A stricter `ok`.")] = 0,
    pattern: Annotated[
        str | None, typer.Option(metavar="REGEX", help="What each number's whole text matches.")
    ] = None,
    low: Annotated[float | None, typer.Option("--min", help="A number's least value.")] = None,
    high: Annotated[float | None, typer.Option("--max", help="A number's greatest value.")] = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Read numbers, tables or a form's fields. Exits with 1 if a file could not be read."""
    from inkwise.app.cli.inputs import pictures
    from inkwise.app.cli.reports import FormReport, NumberReport
    from inkwise.app.settings import load_limits
    from inkwise.model.networks.runtime import keep_freed_memory, use_one_core
    from inkwise.model.reading.patterns import Expectation
    from inkwise.model.reading.reader import Options
    from inkwise.model.recognizer import Recognizer
    from inkwise.model.sheets.form import Form

    options = Options(min_confidence, expected=Expectation.of(pattern, low, high))
    if as_json + [csv, xlsx].count(STANDARD_STREAM) > 1:
        raise InkwiseError("Only one of --json, --csv and --xlsx can have standard output.")
    if form_file and (only_tables or options.expected):
        raise InkwiseError(
            "--form goes with none of --tables, --pattern, --min and --max. "
            "Give each field its own `pattern`, `min` and `max` in the form file."
        )
    limits = load_limits()
    form = Form.load(form_file, limits) if form_file else None
    files = pictures(paths, limits, ".pdf")
    inputs = [*files, model, form_file, form and form.image_file]
    with ExitStack() as stack:
        targets: dict[Format, Path] = {}
        if csv:
            targets["csv"] = stack.enter_context(output(csv, CSV, overwrite, inputs))
        if xlsx:
            targets["xlsx"] = stack.enter_context(output(xlsx, XLSX, overwrite, inputs))
        use_one_core()  # Each page has a core to itself.
        keep_freed_memory(2**24)
        recognizer = Recognizer(model, device)
        recognizer.expect("line")
        recognizer.warm_up()
        report = (
            FormReport(recognizer, form, min_confidence, limits)
            if form
            else NumberReport(recognizer, options, limits, only_tables)
        )
        books = {path: stack.enter_context(report.spreadsheet(f)) for f, path in targets.items()}
        failures = _run(report, files, limits, books, as_json)
    raise typer.Exit(min(1, failures))


def _run(
    report: FormReport | NumberReport,
    files: list[Path | bytes],
    limits: Limits,
    books: dict[Path, Spreadsheet],
    as_json: bool,
) -> int:
    """Read, print and write, and return how many files could not be read."""
    from inkwise.app.cli.inputs import name_of
    from inkwise.app.cli.pages import read_files
    from inkwise.training.progress import tracked

    names, done = [name_of(file) for file in files], 0
    statuses: Counter[str] = Counter()
    answers: Any = read_files(files, report.read, limits, may_fork=True)
    try:
        with closing(answers):
            shown = tracked(names, "Reading") if books or len(names) > 1 else names
            for name, pages in zip(shown, answers, strict=True):
                _print(report, name, pages, as_json, is_quiet=bool(books))
                for book in books.values():
                    if isinstance(pages, BadInput):
                        report.add_failure(book, name, str(pages))
                    else:
                        report.add(book, name, pages)
                done += 1
                statuses.update(
                    ["error"] if isinstance(pages, BadInput) else (p.status for p in pages)
                )
    except KeyboardInterrupt:
        for path, book in books.items():
            if not path.exists():  # What was read is kept, but never over a whole spreadsheet.
                for name in names[done:]:
                    report.add_failure(book, name, NOT_REACHED)
                write_atomically(path, book.to_bytes())
        raise
    for path, book in books.items():
        write_atomically(path, book.to_bytes())
    if books:
        counts = ", ".join(f"{count:,} {status}" for status, count in statuses.items())
        typer.echo(f"Sheets: {counts}", err=True)
    return statuses["error"]


def _print(
    report: FormReport | NumberReport, name: str, pages: Any, as_json: bool, is_quiet: bool
) -> None:
    if as_json:
        for own in (
            [{"error": str(pages)}] if isinstance(pages, BadInput) else report.objects(pages)
        ):
            print(json.dumps({"file": name} | own))
    elif isinstance(pages, BadInput):
        typer.echo(f"{name}: {pages}", err=True)
    elif not is_quiet:
        typer.echo("\n".join(report.lines(name, pages)))  # It copes with ½ in an ASCII locale.
