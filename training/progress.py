"""Progress on standard error: a live bar in a terminal, plain lines in a log."""

import sys
import time
from collections.abc import Iterator, Sequence

from rich.console import Console
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

SECONDS_BETWEEN_LINES = 10

console = Console(stderr=True, highlight=False, markup=False, soft_wrap=True)


def progress_bar() -> Progress:
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TaskProgressColumn(),
        TimeRemainingColumn(),
        console=console,
        transient=True,
        redirect_stdout=sys.stdout.isatty(),  # What is piped must not end up above the bar.
        disable=not console.is_terminal,
    )


def tracked[Item](items: Sequence[Item], description: str) -> Iterator[Item]:
    """Yield the items, showing a bar in a terminal or a line every few seconds in a log."""
    reported = time.monotonic()
    with progress_bar() as bar:
        for done, item in enumerate(bar.track(items, description=description)):
            if not console.is_terminal and time.monotonic() - reported > SECONDS_BETWEEN_LINES:
                console.print(f"{description}: {done:,} of {len(items):,}")
                reported = time.monotonic()
            yield item
