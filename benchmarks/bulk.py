"""Many files, large photos and whole pages."""

import io
import multiprocessing
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path

import cv2
import httpx
import numpy as np
from PIL import Image

from benchmarks.harness import alternate, command, encoded, report, seconds, write_drawings
from benchmarks.serving import DEFAULTS
from inkwise.model import Recognizer
from inkwise.model.ink.strokes import draw
from inkwise.model.networks.runtime import keep_freed_memory, use_one_core
from inkwise.training.synthesis.glyphs import Hand, pick
from tests.support import INKWISE, serving

recognizer = cache(Recognizer)


def as_a_worker() -> None:
    use_one_core()
    keep_freed_memory(2**24)


def bare_work(files: list[Path]) -> None:
    """Decoding, normalising and the network, and nothing else."""
    recognizer().logits(np.array([recognizer().normalise(file) for file in files]))


def many_files(scratch: Path, rounds: int) -> None:
    files = write_drawings(scratch / "many", 10_000)
    spawn = multiprocessing.get_context("spawn")
    with (
        ProcessPoolExecutor(os.cpu_count(), spawn, as_a_worker) as pool,
        serving(**DEFAULTS) as (url, _),
        httpx.Client(timeout=60) as client,
    ):

        def bare(count: int) -> None:
            list(pool.map(bare_work, [files[at : at + 50] for at in range(0, count, 50)]))

        parts = [("file", file.read_bytes()) for file in files[:1000]]
        form = client.build_request("POST", f"{url}/api/v1/predict/batch", files=parts)
        post = partial(client.post, form.url, content=form.read(), headers=form.headers)
        for title, ours, count in (
            ("predict/batch", lambda: post().raise_for_status(), 1_000),
            ("inkwise predict", command(INKWISE, "predict", scratch / "many"), 10_000),
        ):
            contenders = {
                title: seconds(ours),
                "bare work, all cores": seconds(partial(bare, count)),
            }
            alternate(contenders, 1)
            report(f"{count:,} files, s", alternate(contenders, rounds))


def written(text: str, height: int, rng: np.random.Generator) -> np.ndarray:
    hand = Hand(slant=0.1, sloppiness=0.015)
    glyphs = [hand.write(pick(rng, "digits", digit), rng) for digit in text]
    strokes = [
        stroke + np.array([0.95 * n, 0]) for n, glyph in enumerate(glyphs) for stroke in glyph
    ]
    return draw(strokes, height * len(text), 0.08 / len(text), 0.3 / len(text))


def photo(scratch: Path, rounds: int) -> None:
    rng = np.random.default_rng(0)
    sheet, digit = np.full((3000, 4000), 255, np.uint8), written("5", 700, rng)
    sheet[900 : 900 + digit.shape[0], 1500 : 1500 + digit.shape[1]] = digit
    lit = (40 + 0.7 * sheet) * np.linspace(1, 0.75, 4000)
    colour = lit[..., None] * (1, 0.96, 0.9) + rng.normal(0, 3, (*sheet.shape, 3))
    content = encoded(colour.clip(0, 255).astype(np.uint8), "JPEG", quality=90)
    with serving(**DEFAULTS) as (url, _), httpx.Client() as client:
        contenders = {
            "Inkwise, over HTTP": lambda: client.post(f"{url}/api/v1/predict", content=content),
            "Pillow's full decode": lambda: Image.open(io.BytesIO(content)).load(),
            "Inkwise, in Python": lambda: recognizer().predict(content),
        }
        timed = {name: seconds(work, 5) for name, work in contenders.items()}
        alternate(timed, 1)
        report(
            f"A 12-megapixel JPEG of {len(content) / 1e6:.1f} MB, ms", alternate(timed, rounds), 1e3
        )


def reading(scratch: Path, rounds: int) -> None:
    from rapidocr import RapidOCR

    rng, reader = np.random.default_rng(0), Recognizer("number")
    texts = ["".join(map(str, rng.integers(10, size=rng.integers(2, 9)))) for _ in range(300)]
    lines = [written(text, 40, rng) for text in texts]
    files, ocr = [encoded(line, "PNG") for line in lines[:50]], RapidOCR()
    contenders = {
        "Inkwise": seconds(lambda: [reader.read(file) for file in files]),
        "PP-OCR (rapidocr), recognition only": seconds(
            lambda: [ocr(file, use_det=False, use_cls=False) for file in files]
        ),
    }
    alternate(contenders, 1)
    report("A line of 2-8 digits, ms", alternate(contenders, rounds), 1e3 / len(files))

    rows = [cv2.copyMakeBorder(r, 0, 0, 30, 500 - r.shape[1], cv2.BORDER_REPLICATE) for r in lines]
    pages = {count: encoded(np.vstack(rows[:count]), "PNG") for count in (300, 30)}
    timed = {count: seconds(partial(reader.read, page)) for count, page in pages.items()}
    per_line = {f"{n} lines": lambda n=n: timed[n]() / n for n in pages}
    report("A page, ms a line", alternate(per_line, rounds), 1e3)
    whole_page(scratch, rounds)


def table_page(rng: np.random.Generator) -> bytes:
    """Return a 3-megapixel photo of a ruled table, with a printed head and 120 written numbers."""
    sheet = np.full((2000, 1500), 255, np.uint8)
    for row, column in np.ndindex(21, 6):
        x, y = 90 + 220 * column, 100 + 85 * row
        cv2.rectangle(sheet, (x, y), (x + 220, y + 85), 70, 2)
        if not row:
            cv2.putText(sheet, "Amount", (x + 30, y + 55), cv2.FONT_HERSHEY_SIMPLEX, 1.1, 30, 2)
            continue
        ink = written(str(rng.integers(10, 10 ** rng.integers(2, 5))), 36, rng)[:80, :200]
        cell = sheet[y + 4 :, x + 15 :][: len(ink), : ink.shape[1]]
        np.minimum(cell, ink, out=cell)
    sheet = cv2.warpAffine(
        sheet, cv2.getRotationMatrix2D((750, 1000), 1.5, 1), sheet.shape[::-1], borderValue=255
    )
    lit = (40 + 0.7 * sheet) * np.linspace(1, 0.75, 1500) + rng.normal(0, 3, sheet.shape)
    return encoded(lit.clip(0, 255).astype(np.uint8), "JPEG", quality=90)


def whole_page(scratch: Path, rounds: int) -> None:
    page = scratch / "table.jpg"
    page.write_bytes(table_page(np.random.default_rng(0)))

    def costs(reader: str) -> list[float]:
        words = [sys.executable, "-m", "benchmarks.peers.page_readers", reader, page]
        return list(map(float, subprocess.check_output(words, text=True).split()[-3:]))

    contenders = {
        "Inkwise": partial(costs, "inkwise"),
        "PP-OCRv6 (rapidocr), whole pipeline": partial(costs, "rapidocr"),
    }
    alternate(contenders, 1)
    results = alternate(contenders, rounds)
    for place, unit in enumerate(("s", "processor s", "peak MB")):
        figures = {name: [run[place] for run in runs] for name, runs in results.items()}
        report(f"A 3-megapixel table, {unit}", figures)


def folder(scratch: Path, rounds: int) -> None:
    """It is a single run, since it is long. The two times show how many cores it keeps busy."""
    rng, sheets = np.random.default_rng(0), scratch / "sheets"
    pages = [table_page(rng) for _ in range(5)]
    sheets.mkdir()
    for number in range(100):
        (sheets / f"{number}.jpg").write_bytes(pages[number % len(pages)])
    before = os.times()
    command(INKWISE, "read", sheets, "--csv", scratch / "sheets.csv")()
    *_, user, system, clock = np.subtract(os.times(), before)
    times = {"On the processors": [user + system], "On the clock": [clock]}
    report("inkwise read on 100 tables of 3 megapixels, s", times)
