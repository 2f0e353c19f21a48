import typer

from inkwise.training.command import run, train_command

if __name__ == "__main__":
    program = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
    program.command()(train_command)
    run(program)
