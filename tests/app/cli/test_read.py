"""`inkwise read` on a pile of sheets."""

import csv
import json
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest
from PIL import Image
from typer import Typer
from typer.testing import CliRunner

from inkwise.app.cli import pages
from inkwise.app.cli.read import read
from inkwise.model import BadInput, InkwiseError
from inkwise.model.limits import DEFAULT_LIMITS
from inkwise.model.networks import runtime
from tests.pictures import saved, written
from tests.sheets import cell_box, form_file, sheet

GRID = [["3", "", "8"], ["", "042", "5"]]


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.setattr(runtime, "use_one_core", lambda: None)
    monkeypatch.chdir(tmp_path)
    sheet(GRID).save("a.png")
    written("25").save("b.png")
    Path("c.png").write_text("no picture")
    fields = [{"name": "mark", "box": cell_box(0, 0)}, {"name": "code", "box": cell_box(1, 1)}]
    Path("form.json").write_bytes(form_file(sheet(GRID), fields, "a.png"))
    app = Typer()
    app.command()(read)
    return lambda words: CliRunner().invoke(app, words.split(), catch_exceptions=False)


def rows(*columns):
    lines = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    return [tuple(line[column] for column in columns) for line in lines]


def test_a_form_gives_a_row_and_an_object_for_each_sheet(run):
    result = run("a.png b.png c.png --form form.json --json --csv out.csv --xlsx out.xlsx")
    first, second, third = map(json.loads, result.stdout.splitlines())
    assert list(first) == ["file", "page", "status", "fields", "rotation"]
    assert (second["status"], "error" in third, result.exit_code) == ("no_match", True, 1)
    assert rows("file", "mark", "code") == [
        ("a.png", "3", "042"),
        ("b.png", "", ""),
        ("c.png", "", ""),
    ]
    assert rows("status")[1:] == [("no_match",), ("error",)]
    assert list(openpyxl.load_workbook("out.xlsx").active.values)[1][3:5] == (3, "042")
    assert "Sheets: 1 ok, 1 no_match, 1 error" in result.stderr


def test_a_folders_sheets_come_in_the_order_of_their_numbers(run):
    Path("pile").mkdir()
    for number in (10, 9):
        written("25").save(f"pile/sheet-{number}.png")
    run("pile --csv out.csv")
    assert rows("file") == [("pile/sheet-9.png",), ("pile/sheet-10.png",)]


def test_a_csv_has_the_grid_and_still_a_row_for_each_number(run):
    run("a.png b.png --csv out.csv --xlsx out.xlsx")
    assert (
        Path("out.csv")
        .read_text("utf-8-sig")
        .startswith("file,page,line,text,status,confidence,error,")
    )
    assert [
        list(row) for status, *row in rows("status", "1", "2", "3") if status == "table"
    ] == GRID
    assert [text for (text,) in rows("text") if text] == ["3", "8", "042", "5", "25"]
    assert openpyxl.load_workbook("out.xlsx").sheetnames == ["Tables", "Numbers"]
    run("a.png b.png --tables --csv out.csv --overwrite")
    assert rows("2", "error") == [("", ""), ("042", ""), ("", "No ruled table was found.")]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("b.png --form form.json --max 5", "Give each field its own"),
        ("b.png --form form.json --csv a.png --overwrite", "is an input"),
        ("b.png --csv - --xlsx -", "standard output"),
        ("b.png --form c.png", "not JSON"),
    ],
)
def test_a_faulty_call_is_refused_before_any_work(run, words, cause):
    with pytest.raises(InkwiseError, match=cause):
        run(words)


def test_files_come_in_order_with_few_pages_in_memory(monkeypatch):
    monkeypatch.setattr(pages, "usable_cores", lambda: 2)
    opened, done = [], []

    def files():
        for width in range(1, 21):
            opened.append(len(opened) - len(done))
            yield saved(Image.new("L", (width, 4)))

    def slowly(page):
        done.append(time.sleep(0.01 * (page.grey.shape[1] % 3)))
        if page.grey.shape[1] == 5:
            raise BadInput("five")
        return page.grey.shape[1]

    answers = list(pages.read_files(files(), slowly, DEFAULT_LIMITS))
    assert str(answers.pop(4)) == "five"
    assert answers == [[width] for width in range(1, 21) if width != 5]
    assert max(opened) <= 2


IN_FORKED_WORKERS = """
import os, sys
from inkwise.app.cli import pages
from inkwise.model import BadInput
from inkwise.model.limits import DEFAULT_LIMITS

def read(page):
    width = page.grey.shape[1]
    if width == 2:
        raise BadInput("two")
    return os._exit(1) if width == 9 else (width, os.getpid() != parent)

parent, pages.usable_cores = os.getpid(), lambda: 2
for answer in pages.read_files(sys.argv[1:], read, DEFAULT_LIMITS, may_fork=True):
    print(answer)
"""


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")
def test_forked_workers_answer_in_order_and_the_death_of_one_is_told(tmp_path):
    def run(*widths):
        for width in widths:
            Image.new("L", (width, 4)).save(tmp_path / f"{width}.png")
        command = [sys.executable, "-c", IN_FORKED_WORKERS, *(f"{n}.png" for n in widths)]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=100)

    assert run(1, 2, 3).stdout.splitlines() == ["[(1, True)]", "two", "[(3, True)]"]
    assert "InkwiseError: A process that was reading pages died" in run(1, 9, 3, 4, 5).stderr
