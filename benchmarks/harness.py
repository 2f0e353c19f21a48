"""Side-by-side measurement: contenders take turns, and the spread is shown."""

import io
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from statistics import median
from typing import Any

import numpy as np
from PIL import Image

from inkwise.model.ink.strokes import draw
from inkwise.training.synthesis.glyphs import Hand, pick


def alternate[Result](
    contenders: Mapping[str, Callable[[], Result]], rounds: int
) -> dict[str, list[Result]]:
    results: dict[str, list[Result]] = {name: [] for name in contenders}
    for _ in range(rounds):
        for name, run in contenders.items():
            results[name].append(run())
    return results


def seconds(work: Callable[[], object], repeats: int = 1) -> Callable[[], float]:
    def timed() -> float:
        start = time.perf_counter()
        for _ in range(repeats):
            work()
        return (time.perf_counter() - start) / repeats

    return timed


def command(*words: Any) -> Callable[[], object]:
    return lambda: subprocess.run(list(map(str, words)), check=True, capture_output=True)


def report(title: str, results: Mapping[str, Sequence[float]], scale: float = 1) -> None:
    """Medians and ranges, and how the first contender compares with each of the others."""
    print(f"\n{title}")
    ours = median(next(iter(results.values())))
    for place, (name, values) in enumerate(results.items()):
        middle, low, high = (scale * f(values) for f in (median, min, max))
        ratio = f"first / this = {ours / median(values):.2f}" if place else ""
        print(f"  {name:<46}{middle:>9.4g}  ({low:.4g}-{high:.4g})  {ratio}", flush=True)


def write_drawings(folder: Path, count: int) -> list[Path]:
    """Different digits as 280 px PNG files, grey and RGB by turns."""
    folder.mkdir()
    rng = np.random.default_rng(1)
    for number in range(count):
        strokes = Hand.random(rng).write(pick(rng, "digits", str(number % 10)), rng)
        digit = draw(strokes, int(rng.integers(130, 220)), rng.uniform(0.05, 0.11), 0.02)
        canvas = Image.new("RGB" if number % 2 else "L", (280, 280), "white")
        corner = [int(rng.integers(4, 277 - side)) for side in digit.shape[::-1]]
        canvas.paste(Image.fromarray(digit), corner)
        canvas.save(folder / f"{number}.png")
    return [folder / f"{number}.png" for number in range(count)]


def encoded(pixels: np.ndarray, format: str, **options: Any) -> bytes:
    file = io.BytesIO()
    Image.fromarray(pixels).save(file, format, **options)
    return file.getvalue()
