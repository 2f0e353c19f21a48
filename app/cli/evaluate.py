"""`inkwise evaluate`."""

import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from inkwise.app.cli.options import DataOption, DeviceOption, JsonOption, OverwriteOption
from inkwise.app.cli.outputs import WEB_PAGE, is_stream, output
from inkwise.model.errors import InkwiseError

if TYPE_CHECKING:
    from inkwise.training.evaluation.evaluate import Tally


def evaluate(
    models: Annotated[
        list[str], typer.Argument(metavar="M...", help="Models' names or checkpoints' paths.")
    ],
    data: DataOption = None,
    as_json: JsonOption = False,
    report: Annotated[
        Path | None,
        typer.Option(metavar="FILE.html", dir_okay=False, help="Also write charts and mistakes."),
    ] = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Measure models on labelled data (MNIST's test file unless --data is given)."""
    from inkwise.model.recognizer import Recognizer
    from inkwise.training.evaluation.evaluate import answer_all, evaluation_samples
    from inkwise.training.evaluation.readers import transcribe_all
    from inkwise.training.evaluation.report import write_report

    recognizers = [Recognizer(model, device) for model in models]
    if report and report.suffix.lower() not in (".html", ".htm") and not is_stream(report):
        raise InkwiseError("--report writes a web page: name it FILE.html.")
    inputs = [*models, *(data or ())]
    with output(report, WEB_PAGE, overwrite, inputs) if report else nullcontext() as page:
        samples = evaluation_samples(data or ["mnist"])
        classifiers = [r for r in recognizers if not r.header.reads_lines]
        classified = {own.recognizer: own for own in answer_all(classifiers, samples)}
        answered = [classified.get(r) or transcribe_all(r, samples) for r in recognizers]
        for own in answered:
            if as_json:
                print(json.dumps({"model": own.recognizer.name} | asdict(own.evaluation)))
            else:
                print(own.recognizer.name, *_lines(own.evaluation), "", sep="\n")
        if page:
            write_report(answered, page)


def _lines(result: Tally) -> list[str]:
    from inkwise.training.evaluation.evaluate import Evaluation
    from inkwise.training.evaluation.readers import ReaderEvaluation

    def counts(statuses: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))

    lines = []
    if result.count:
        lines += [
            f"Error {_error(result)}",
            f"Statuses: {counts(result.statuses)}; {result.wrong_among_ok} of the ok are wrong",
        ]
    if result.count and isinstance(result, ReaderEvaluation):
        digits = result.digits_only
        lines.append(f"On digits alone {_error(digits)}; {digits.wrong_among_ok} of those are ok")
    if result.count and isinstance(result, Evaluation):
        lines += [
            f"Calibration error {result.calibration_error_percent:.2f}%",
            "",
            "label    error  read as" + "".join(f"{column:>6}" for column in [*range(10), "blank"]),
        ]
        for digit, error in enumerate(result.error_percent_by_digit):
            shown = "-" if error is None else f"{error:.2f}%"
            row = "".join(f"{count or '.':>6}" for count in result.confusion[digit])
            lines.append(f"{digit:>5} {shown:>8} {'':8}{row}")
    if result.non_digit_statuses:
        lines.append(f"Labelled as no digit, counted apart: {counts(result.non_digit_statuses)}")
    return lines


def _error(result: Tally) -> str:
    low, high = result.error_interval_percent
    return (
        f"{result.error_percent:.2f}%: {result.wrong:,} of {result.count:,} wrong "
        f"(95% interval {low:.2f}-{high:.2f}%)"
    )
