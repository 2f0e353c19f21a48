"""Patterns, forms and spreadsheets over HTTP."""

import io

import openpyxl
import pytest

from tests.pictures import saved, written
from tests.sheets import cell_box, form_file, sheet

FIELDS = [{"name": "mark", "box": cell_box(1, 1)}]
PAGE = sheet([["3", "", "8"], ["", "42", "5"]])


def test_a_range_steers_read_and_a_faulty_one_is_refused(client):
    def read(**query):
        return client.post("/api/v1/read", params=query, content=saved(written("42")))

    assert read(pattern=r"\d+", min=40, max=50).json()["status"] == "ok"
    assert read(max=10).json()["status"] == "uncertain"
    assert read(pattern="(").status_code == read(min="x").status_code == 422
    assert "max, min, min_confidence, model, pages, pattern" in read(length=3).json()["detail"]


def test_each_page_of_a_file_is_read_with_a_form(client):
    document = saved(PAGE, "TIFF", save_all=True, append_images=[written("42")])
    parts = {"form": form_file(PAGE, FIELDS), "file": document}
    first, second = client.post("/api/v1/read/form", files=parts).json()["pages"]
    assert (first["page"], first["fields"]["mark"]["text"]) == (1, "42")
    assert second == {"page": 2, "status": "no_match", "fields": {}, "rotation": 0}


def test_only_the_pages_that_are_asked_for_are_read(client):
    first, *others = map(written, ("24", "35", "67"))
    document = saved(first, "TIFF", save_all=True, append_images=others)

    def read(pages):
        return client.post("/api/v1/read", params={"pages": pages}, content=document)

    assert [read(pages).json()["text"] for pages in ("2", "1-2", "3-9")] == ["35", "24\n35", "67"]
    assert "no page 4" in read("4").json()["detail"]
    assert {read(pages).status_code for pages in ("0", "3-2", "2,3", "-1")} == {422}


def test_a_server_opens_no_file_that_a_form_names(client, tmp_path):
    PAGE.save(tmp_path / "a.png")
    parts = {"form": form_file(PAGE, FIELDS, str(tmp_path / "a.png")), "file": saved(PAGE)}
    answer = client.post("/api/v1/read/form", files=parts)
    assert answer.status_code == 422 and "data URL" in answer.text
    assert "two multipart parts" in client.post("/api/v1/read/form", files={"file": b"x"}).text


def test_sheets_become_a_download(client):
    sheets = [
        {"file": "a.jpg", "fields": {"mark": {"text": "7", "status": "uncertain", "box": []}}},
        {"file": "b.jpg", "page": 1, "status": "no_match", "fields": {}},
        {"file": "c.jpg", "error": "It is empty."},
        {"file": "d.jpg", "cells": [[{"text": "007"}, {"status": "blank"}]]},
    ]
    answer = client.post("/api/v1/spreadsheet?format=xlsx", json={"sheets": sheets})
    assert "sheets.xlsx" in answer.headers["content-disposition"]
    forms, tables = (list(own.values) for own in openpyxl.load_workbook(io.BytesIO(answer.content)))
    assert forms[1] == ("a.jpg", 1, "uncertain", 7, "mark", None)
    assert [(row[2], bool(row[5])) for row in forms[2:]] == [("no_match", True), ("error", True)]
    assert tables[1] == ("d.jpg", 1, 1, 1, "007", None, "ok", None, None)


@pytest.mark.parametrize(
    ("query", "sheets", "code"),
    [
        ("?format=ods", [], 422),
        ("", [{"file": "a"}], 422),
        ("", [{"file": "a", "cells": [[{}] * 3_000]}], 413),
    ],
)
def test_a_faulty_spreadsheet_is_refused(client, query, sheets, code):
    assert client.post(f"/api/v1/spreadsheet{query}", json={"sheets": sheets}).status_code == code


def test_a_browser_asks_before_it_reuses_the_screens_files(client):
    for path in ("/sheets", "/static/js/sheets/main.js"):
        assert client.get(path).headers["Cache-Control"] == "no-cache"
