"""No command destroys a file."""

import csv
import io
import os
import shutil
import sys
from dataclasses import replace
from pathlib import Path
from unittest.mock import Mock

import onnx
import pytest

from inkwise.app import cli
from inkwise.app.cli.outputs import CHECKPOINT, CSV, ONNX, output
from inkwise.model import Recognizer
from inkwise.model.answers import Status
from inkwise.model.catalogue import locate
from inkwise.model.errors import InkwiseError
from inkwise.model.reading.results import Line, Number, Reading, Unread
from inkwise.model.storage import write_atomically
from tests.pictures import drawn, saved

# These would outlast a test.
PROCESS_SETTINGS = (
    "app.cli.gc",
    "app.cli.parallel.keep_freed_memory",
    "app.cli.parallel.use_one_core",
    "model.networks.runtime.keep_freed_memory",
    "model.networks.runtime.use_one_core",
)
SURE = Number(Status.OK, "12", 0.99, box=[0, 0, 9, 9], printed=False, alternatives=[], digits=[])
SURE_LINE = Line(1, Status.OK, "12", 0.99, [], [SURE])


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("a.png", "b.png"):
        drawn(7).save(name)
    shutil.copy(locate("mlp"), "m.safetensors")
    Path("link.safetensors").symlink_to("m.safetensors")
    Path("old.html").write_text("<!doctype html>mine")
    Path("old.csv").write_text("mine")
    return tmp_path


@pytest.fixture
def run(monkeypatch):
    """Runs a command in this process, which is quick, and returns its exit status."""
    for name in PROCESS_SETTINGS:
        monkeypatch.setattr(f"inkwise.{name}", Mock())

    def run(words):
        monkeypatch.setattr(sys, "argv", ["inkwise", *words.split()])
        with pytest.raises(SystemExit) as end:
            cli.main()
        return end.value.code

    return run


def contents(folder):
    return {file.name: file.read_bytes() for file in folder.iterdir()}


def reads(monkeypatch, *answers):
    """Makes `read` give these answers in turn, or raise them."""
    waiting = list(answers)

    def read(*_, **__):
        if isinstance(answer := waiting.pop(0), BaseException):
            raise answer
        return answer

    monkeypatch.setattr(Recognizer, "read_page", read)
    monkeypatch.setattr("inkwise.app.cli.pages.MOST_WORKERS", 1)


def reading(page_status, line=SURE_LINE, unread=()):
    return Reading("number", "0", page_status, line.text, 0.99, [line], [page_status], list(unread))


def rows(text, *columns):
    return [tuple(row[c] for c in columns) for row in csv.DictReader(io.StringIO(text))]


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("read a.png --csv a.png --overwrite", "is an input"),
        ("read --overwrite --csv a.png b.png", "is not a CSV file"),
        ("read a.png --csv old.csv", "Add --overwrite"),
        ("read a.png --csv a.png/out.csv", "Cannot write"),
        ("export m.safetensors --out m.safetensors --overwrite", "is an input"),
        ("export mlp --out m.safetensors --overwrite", "is not an ONNX file"),
        ("evaluate mlp --data . --report old.html", "Add --overwrite"),
        ("prune m.safetensors --keep 0.5 --out link.safetensors --overwrite", "is an input"),
        ("ensemble mlp m.safetensors --out m.safetensors --overwrite", "is an input"),
        ("train finetune --from m.safetensors --data . --out m.safetensors --overwrite", "input"),
        ("train mlp --out a.png --overwrite", "is not a checkpoint"),
        ("train mlp --out -", "must name a file"),
    ],
)
def test_a_refusal_changes_nothing(folder, run, capsys, words, cause):
    before = contents(folder)
    assert run(words) == 2
    assert cause in capsys.readouterr().err
    assert contents(folder) == before


def test_a_file_of_the_right_type_is_replaced_whatever_its_name(folder, run):
    for _ in range(2):
        assert run("export mlp --out network --overwrite") == 0
    onnx.checker.check_model("network")
    assert CHECKPOINT.holds(Path("m.safetensors").rename("weights"))
    assert not ONNX.holds(Path("weights")) and not CSV.holds(Path("network"))


def test_one_file_has_one_writer_and_no_lock_is_left(folder):
    before, out = contents(folder), Path("new.safetensors")
    second = output(out.absolute(), CHECKPOINT, overwrite=True)
    with output(out, CHECKPOINT, False), pytest.raises(InkwiseError, match="Another"), second:
        pass
    assert contents(folder) == before


@pytest.mark.parametrize("has_links", [True, False])
def test_a_file_that_appears_meanwhile_is_kept_and_so_is_the_result(folder, monkeypatch, has_links):
    if not has_links:
        monkeypatch.setattr(os, "link", Mock(side_effect=PermissionError))
    with output(Path("free.csv"), CSV, overwrite=False) as file:
        write_atomically(file, b"ours")
    with output(Path("taken.csv"), CSV, overwrite=False) as file:
        file.write_bytes(b"theirs")
        with pytest.raises(InkwiseError, match=r"result is in .*taken-\w+\.csv"):
            write_atomically(file, b"ours")
    (spare,) = folder.glob("taken-*.csv")
    found = [path.read_bytes() for path in (Path("free.csv"), Path("taken.csv"), spare)]
    assert found == [b"ours", b"theirs", b"ours"] and not list(folder.glob(".*"))


def test_an_interruption_keeps_the_old_table_or_else_what_was_read(folder, run, monkeypatch):
    reads(monkeypatch, *[reading(Status.OK), KeyboardInterrupt()] * 2)
    assert run("read a.png b.png --csv old.csv --overwrite")
    assert Path("old.csv").read_text() == "mine"
    assert run("read a.png b.png --csv new.csv")
    found = rows(Path("new.csv").read_text("utf-8-sig"), "file", "status")
    assert found == [("a.png", "ok"), ("b.png", "error")]


def test_a_doubtful_page_or_line_of_sure_numbers_says_so(folder, run, monkeypatch, capsys):
    doubtful_line = Line(1, Status.UNCERTAIN, "12", 0.99, [], [SURE])
    page, line = reading(Status.UNCERTAIN), reading(Status.UNCERTAIN, doubtful_line)
    reads(monkeypatch, page, line, page)
    assert run("read a.png b.png --csv -") == 0
    assert rows(capsys.readouterr().out, "line", "text", "status") == [
        ("1", "12", "ok"),
        ("", "", "uncertain"),
        ("1", "12", "ok"),
        ("1", "", "uncertain"),
    ]
    assert run("read a.png") == 0
    assert capsys.readouterr().out.splitlines()[1].startswith("a.png: uncertain")


def test_unread_ink_shows_even_beside_a_doubtful_number(folder, run, monkeypatch, capsys):
    line = replace(SURE_LINE, status=Status.UNCERTAIN)
    line = replace(line, numbers=[replace(SURE, status=Status.UNCERTAIN)])
    ink = Unread(1, [0, 20, 9, 29])
    reads(monkeypatch, reading(Status.UNCERTAIN, line), reading(Status.UNCERTAIN, line, [ink]))
    assert run("read a.png b.png --csv -") == 0
    assert rows(capsys.readouterr().out, "text") == [("12",), ("12",), ("",)]


def test_standard_streams_and_skipped_files(folder, run, monkeypatch, capsysbinary):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(saved(drawn(3)))))
    assert run("predict - . --model mlp") == 0
    printed = capsysbinary.readouterr()
    assert printed.out.startswith(b"-: 3 (ok") and b"Skipped 4 of 6 files" in printed.err
    assert run("export mlp --out -") == 0
    onnx.checker.check_model(onnx.load_from_string(capsysbinary.readouterr().out))
    assert not Path("-").exists()


def test_a_pipe_is_written_to_and_not_replaced(folder):
    os.mkfifo("pipe")
    with os.fdopen(os.open("pipe", os.O_RDONLY | os.O_NONBLOCK), "rb") as pipe:
        with output(Path("pipe"), CSV, overwrite=False) as file:
            file.write_bytes(b"rows")
        assert pipe.read() == b"rows"
    assert Path("pipe").is_fifo()
