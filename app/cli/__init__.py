"""The `inkwise` command. Each subcommand imports what it needs, so that help is instant."""

import typer

from inkwise.app.cli.evaluate import evaluate
from inkwise.app.cli.models import cluster, ensemble, export, prune, recipes
from inkwise.app.cli.predict import predict
from inkwise.app.cli.read import read
from inkwise.app.cli.serve import serve
from inkwise.training.command import train_command
from inkwise.training.options import run

program = typer.Typer(
    help="Reads real handwritten digits, and says when it cannot.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
program.command()(serve)
program.command()(predict)
program.command()(read)
program.command("train")(train_command)
for command in (recipes, evaluate, ensemble, prune, cluster, export):
    program.command()(command)


def main() -> None:
    run(program)
