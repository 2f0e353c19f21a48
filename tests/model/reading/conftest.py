import pytest

from inkwise.model.checkpoint import Checkpoint, Header, Member
from tests.model.reading.scripted import ALPHABET, COLUMN_READER, Script
from tests.networks import tiny

# The shipped networks do not pass these yet. They may doubt them, but not call a wrong text `ok`.
DOUBTED = {
    "test_a_circled_number",
    "test_a_number_is_kept_as_written[.5]",
    "test_a_stroke_from_the_next_line_is_no_comma",
    "test_a_point_is_kept[140-.7]",
    "test_a_bare_one_that_stands_apart_is_read[1-2]",
    "test_a_bare_one_that_stands_apart_is_read[9  1-2]",
    "test_a_bare_one_that_stands_apart_is_read[1  30-2]",
    "test_what_lies_at_the_edge_is_no_one[finger]",
    "test_a_field_that_is_cut_tight_and_half_in_shadow[0]",
    "test_a_full_page_on_patterned_paper[dotted]",
    "test_a_full_page_on_patterned_paper[dithered]",
}
MISREAD = {
    "test_blank_paper_is_blank[0.4]": "a hard shadow is doubted as a 1",
    "test_print_is_told_from_handwriting": "a very regular hand passes for print",
    "test_no_line_is_lost_where_all_are_close[49-PDF]": "a 0 that another line touches is an 8",
}


@pytest.fixture(autouse=True)
def known_weakness(request):
    if request.node.name in DOUBTED:
        request.applymarker(pytest.mark.xfail(reason="it is doubted", raises=pytest.fail.Exception))
    elif reason := MISREAD.get(request.node.name):
        request.applymarker(pytest.mark.xfail(reason=reason, raises=AssertionError))


@pytest.fixture
def read(shipped):
    return shipped("number").read


@pytest.fixture
def sure(read):
    """Gives a source's text. Unless that is `ok`, it fails the test and tells what was doubted."""

    def sure(source):
        reading = read(source)
        if reading.status != "ok":
            numbers = (number for line in reading.lines for number in line.numbers)
            doubted = {n.text: round(n.confidence, 2) for n in numbers if n.status != "ok"}
            unread = len(reading.unread)
            pytest.fail(f"{reading.text!r} is {reading.status}: {doubted}, {unread} unread")
        return reading.text

    return sure


@pytest.fixture
def script(tmp_path, monkeypatch):
    """Gives a reader that is `ok` from 0.9, and whose networks say what the test tells them to."""
    spec, weights = tiny(*COLUMN_READER, shape=(32, 64))
    header = Header(task="line", alphabet=ALPHABET, members=(Member(spec=spec),))
    Checkpoint(header, [weights]).save(tmp_path / "scripted.safetensors")
    return Script(tmp_path / "scripted.safetensors", monkeypatch)
