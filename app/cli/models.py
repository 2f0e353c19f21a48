"""The commands that list recipes, and make one model of others."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from inkwise.app.cli.options import (
    DataOption,
    DeviceOption,
    OutOption,
    OverwriteOption,
)
from inkwise.app.cli.outputs import CHECKPOINT, ONNX, WEB_PAGE, output
from inkwise.model.catalogue import DEFAULT_MODEL, locate
from inkwise.model.errors import InkwiseError

ModelArgument = Annotated[
    str, typer.Argument(metavar="M", help="A model's name or a checkpoint's path.")
]


def recipes(name: Annotated[str | None, typer.Argument(help="Print this one.")] = None) -> None:
    """List the built-in recipes, or print one to copy and edit."""
    from inkwise.training.recipe import about, built_in_recipes, recipe_file

    if name:
        print(recipe_file(name).read_text(), end="")
        return
    for built_in in built_in_recipes():
        print(f"{built_in:<12} {about(built_in)}")


def ensemble(
    members: Annotated[list[str], typer.Argument(metavar="M...", help="Two or more models.")],
    out: OutOption,
    data: DataOption = None,
    changes: Annotated[
        list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="As for train.")
    ] = None,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Join models into one that averages them. Give the --data that they were trained on."""
    from inkwise.model.checkpoint import Checkpoint
    from inkwise.training.methods.ensemble import combine
    from inkwise.training.recipe import load_recipe

    recipe = load_recipe("cnn", changes or ()).with_sources(data or ["mnist"])
    files = [locate(member) for member in members]
    with output(out, CHECKPOINT, overwrite, [*files, *recipe.data.sources]) as file:
        combine([Checkpoint.load(member) for member in files], recipe.data, device).save(file)


def prune(
    model: ModelArgument,
    keep: Annotated[
        float, typer.Option(metavar="FRACTION", min=1e-6, max=1, help="Share of weights to keep.")
    ],
    out: OutOption,
    data: DataOption = None,
    method: Annotated[
        Literal["obd", "magnitude"], typer.Option(help="Rank weights by saliency, or by size.")
    ] = "obd",
    rounds: Annotated[int, typer.Option(min=1)] = 3,
    epochs: Annotated[float, typer.Option(min=0, help="Of retraining, in each round.")] = 3,
    device: DeviceOption = "auto",
    overwrite: OverwriteOption = False,
) -> None:
    """Remove the weights that matter least (Optimal Brain Damage), retraining as it goes."""
    from inkwise.model.checkpoint import Checkpoint
    from inkwise.training.methods.prune import prune

    original, sources = locate(model), data or ["mnist"]
    with output(out, CHECKPOINT, overwrite, [original, *sources]) as file:
        prune(Checkpoint.load(original), keep, sources, method, rounds, epochs, device).save(file)
        print(f"Saved {out}: {file.stat().st_size:,} bytes, from {original.stat().st_size:,}")


def cluster(
    folder: Annotated[Path, typer.Argument(exists=True, help="Pictures, or any --data file.")],
    out: Annotated[Path, typer.Option(metavar="DIR", help="A new or empty folder.")],
    model: Annotated[
        str, typer.Option(metavar="M", help="Whose features to use; `autoencoder` needs no labels.")
    ] = DEFAULT_MODEL,
    groups: Annotated[int, typer.Option(min=2, max=500)] = 30,
    device: DeviceOption = "auto",
) -> None:
    """Group unlabelled pictures by likeness, into folders to rename and a map to look at."""
    from inkwise.training.methods.cluster import cluster

    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise InkwiseError(f"{out} is not empty. Name a new folder.")
    with output(out / "map.html", WEB_PAGE, overwrite=False):
        purity = cluster(folder, out, model, groups, device)
    print(f"Wrote {out / 'map.html'}" + ("" if purity is None else f"; purity {purity:.1%}"))


def export(model: ModelArgument, out: OutOption, overwrite: OverwriteOption = False) -> None:
    """Write a network as an ONNX file."""
    from inkwise.model.checkpoint import Checkpoint
    from inkwise.model.export import to_onnx
    from inkwise.model.storage import write_atomically

    with output(out, ONNX, overwrite, [locate(model)]) as file:
        write_atomically(file, to_onnx(Checkpoint.load(locate(model))).SerializeToString())
