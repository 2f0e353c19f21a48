import typer

from inkwise.training.command import train_command
from inkwise.training.options import run

if __name__ == "__main__":
    program = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    program.command()(train_command)
    run(program)
