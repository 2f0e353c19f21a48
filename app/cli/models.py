"""The commands that measure, combine and convert models."""

import json
from importlib.util import find_spec
from typing import TYPE_CHECKING, Annotated

import typer

from inkwise.app.cli.predict import JsonOption
from inkwise.model.catalogue import locate
from inkwise.model.errors import InkwiseError
from inkwise.training.command import (
    DataOption,
    DeviceOption,
    OutOption,
    OverwriteOption,
    check_writable,
)

if TYPE_CHECKING:
    from inkwise.training.evaluate import Evaluation

ModelArgument = Annotated[
    str, typer.Argument(metavar="M", help="A model's name or a checkpoint's path.")
]


def recipes(name: Annotated[str | None, typer.Argument(help="Print this one.")] = None) -> None:
    """List the built-in recipes, or print one to copy and edit."""
    from inkwise.training.recipe import built_in_recipes, load_recipe, recipe_file

    if name:
        print(recipe_file(name).read_text(), end="")
        return
    for built_in in built_in_recipes():
        print(f"{built_in:<12} {load_recipe(built_in).about}")


def evaluate(
    model: ModelArgument,
    data: DataOption = None,
    as_json: JsonOption = False,
    device: DeviceOption = "auto",
) -> None:
    """Measure a model's error on labelled data (MNIST's test file unless --data is given)."""
    from inkwise.model.recognizer import Recognizer
    from inkwise.training.evaluate import evaluate

    result = evaluate(Recognizer(model, device), data or ["mnist"])
    print(json.dumps(vars(result)) if as_json else _as_text(result))


def ensemble(
    members: Annotated[list[str], typer.Argument(metavar="M...", help="Two or more models.")],
    out: OutOption,
    data: DataOption = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="As for train.")
    ] = None,
    overwrite: OverwriteOption = False,
) -> None:
    """Join models into one that averages them. Give the --data that they were trained on."""
    from inkwise.model.checkpoint import Checkpoint
    from inkwise.training.ensemble import combine
    from inkwise.training.recipe import load_recipe

    check_writable(out, overwrite)
    recipe = load_recipe("cnn", changes or ()).with_sources(data or ["mnist"])
    combine([Checkpoint.load(locate(member)) for member in members], recipe.data).save(out)


def export(model: ModelArgument, out: OutOption, overwrite: OverwriteOption = False) -> None:
    """Write a network as an ONNX file."""
    if not find_spec("onnx"):
        raise InkwiseError("export needs the `onnx` extra: pip install '.[onnx]'.")
    from inkwise.model.checkpoint import Checkpoint
    from inkwise.model.export import to_onnx
    from inkwise.model.storage import write_atomically

    check_writable(out, overwrite)
    write_atomically(out, to_onnx(Checkpoint.load(locate(model))).SerializeToString())


def _as_text(result: "Evaluation") -> str:
    def counts(statuses: dict[str, int]) -> str:
        return ", ".join(f"{count:,} {status}" for status, count in sorted(statuses.items()))

    lines = []
    if result.count:
        low, high = result.error_interval_percent
        lines += [
            f"Error {result.error_percent:.2f}%: {result.wrong:,} of {result.count:,} digits "
            f"(95% interval {low:.2f}-{high:.2f}%)",
            f"Statuses: {counts(result.statuses)}; {result.wrong_among_ok} of the ok are wrong",
            f"Calibration error {result.calibration_error_percent:.2f}%",
            "",
            "label    error  read as" + "".join(f"{column:>6}" for column in [*range(10), "blank"]),
        ]
        for digit, error in enumerate(result.error_percent_by_digit):
            shown = "-" if error is None else f"{error:.2f}%"
            row = "".join(f"{count or '.':>6}" for count in result.confusion[digit])
            lines.append(f"{digit:>5} {shown:>8} {'':8}{row}")
    if result.non_digit_statuses:
        lines.append(f"Not single digits, counted apart: {counts(result.non_digit_statuses)}")
    return "\n".join(lines)
