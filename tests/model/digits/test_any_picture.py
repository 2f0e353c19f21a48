"""Any ordinary picture of a digit gives the same answer as a clean one."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from tests.pictures import STROKES, drawn, photographed, saved, strokes_of, written


def tight(image):
    return image.crop(ImageOps.invert(image).getbbox())


def marked(image, *lines, ink=0, pen=2):
    sheet = Image.new("L", image.size, 255)
    for line in lines:
        ImageDraw.Draw(sheet).line(line, ink, pen)
    return ImageChops.darker(image, sheet)


def ruled(image, pitch, squared=False, ink=150, tilt=0):
    width, height = image.size
    lines = [(0, y, width, y + tilt) for y in range(pitch // 3, height, pitch)]
    if squared:
        lines += [(x, 0, x - tilt, height) for x in range(pitch // 3, width, pitch)]
    return marked(image, *lines, ink=ink)


def boxed(image, inset=20):
    near, far = inset, image.width - inset - 1
    return marked(image, (near, near, far, near, far, far, near, far, near, near), pen=3)


def coloured(digit, ink, paper):
    return drawn(digit, ink=ink, paper=paper, mode="RGBA" if len(ink) == 4 else "RGB")


def on_desk(image, desk):
    return ImageOps.expand(image, 90, desk)


def ringed(image):
    ImageDraw.Draw(image).ellipse((35, 30, 245, 250), outline=0, width=5)
    return image


def bent(image):
    columns = [np.roll(c, round(x**2 / 9000)) for x, c in enumerate(np.asarray(image).T, -200)]
    return Image.fromarray(np.transpose(columns))


def on_wood(image):
    rows = np.arange(image.height + 300)[:, None] + np.arange(image.width + 400) / 9
    desk = Image.fromarray((90 + 25 * np.sin(rows / 3 + 3 * np.sin(rows / 17))).astype(np.uint8))
    desk.paste(image, (170, 120))
    return desk


PICTURES = {
    "clean": drawn,
    "tiny in a corner": lambda d: drawn(d, (900, 700), height=28, at=(860, 8), pen=3),
    "tiny in a photo": lambda d: photographed(drawn(d, (900, 700), 44, at=(830, 20), pen=4)),
    "touching an edge": lambda d: photographed(drawn(d, at=(70, 98), pen=7)),
    "filling the frame": lambda d: drawn(d, height=264),
    "tight crop": lambda d: tight(drawn(d)),
    "tight crop, thin": lambda d: tight(drawn(d, pen=4)),
    "tight crop, marker": lambda d: tight(drawn(d, pen=22)),
    "tight crop, light on dark": lambda d: ImageOps.invert(tight(drawn(d))),
    "hairline": lambda d: drawn(d, (1000, 1000), height=800, pen=1),
    "stray dot": lambda d: marked(drawn(d), (250, 30, 256, 30), pen=7),
    "light on dark": lambda d: drawn(d, ink=255, paper=0),
    "chalk": lambda d: photographed(drawn(d, ink=230, paper=60)),
    "yellow on white": lambda d: coloured(d, (255, 235, 0), (255, 255, 255)),
    "red on green": lambda d: coloured(d, (230, 30, 30), (30, 135, 30)),
    "blue on cream": lambda d: coloured(d, (40, 60, 200), (250, 240, 210)),
    "pencil": lambda d: photographed(drawn(d, pen=5, ink=185)),
    "black on transparent": lambda d: coloured(d, (0, 0, 0, 255), (0, 0, 0, 0)),
    "white on transparent": lambda d: coloured(d, (255, 255, 255, 255), (0, 0, 0, 0)),
    "sheet with clear margins": lambda d: ImageOps.expand(drawn(d).convert("RGBA"), 40, 0),
    "lined paper": lambda d: photographed(ruled(drawn(d, (500, 400), pen=7), 70, tilt=12)),
    "squared paper": lambda d: photographed(ruled(drawn(d, (400, 400), pen=7), 36, squared=True)),
    "pencil on lines": lambda d: ruled(drawn(d, (500, 400), pen=6, ink=130), 90, ink=160),
    "form's box": lambda d: boxed(drawn(d, height=150, pen=8)),
    "form's box, photographed": lambda d: photographed(boxed(drawn(d, height=150, pen=8))),
    "box at the edge": lambda d: boxed(drawn(d, height=150, pen=8), inset=1),
    "form's blank": lambda d: marked(drawn(d, (600, 280), 120, pen=6), (40, 212, 560, 212)),
    "bent lines": lambda d: photographed(bent(ruled(drawn(d, (500, 400), pen=6), 45, True))),
    "taller than the lines": lambda d: photographed(ruled(drawn(d, (400, 500), 380, pen=5), 40)),
    "in a ring": lambda d: ringed(drawn(d, height=110, pen=7)),
    "in a ring, photographed": lambda d: photographed(ringed(drawn(d, height=110, pen=7))),
    "sheet on wood": lambda d: photographed(on_wood(drawn(d, height=120, pen=6))),
    "shadow": lambda d: photographed(drawn(d, pen=8, ink=50), shadow=0.55),
    "small sheet on a desk": lambda d: photographed(
        ImageOps.expand(drawn(d), (80, 60, 500, 400), 55)
    ),
    "sheet on a desk": lambda d: photographed(on_desk(drawn(d, (500, 600), pen=8), 60)),
}


def rotated_by_exif(digit):
    exif = Image.Exif()
    exif[0x0112] = 6
    return saved(drawn(digit).rotate(90, expand=True), "JPEG", exif=exif)


def sixteen_bit(digit):
    return saved(Image.fromarray(np.asarray(drawn(digit, ink=60), np.uint16) * 257))


FILES = {
    "palette PNG": lambda d: saved(coloured(d, (200, 0, 0), (255, 255, 255)).quantize(8)),
    "palette PNG, transparent": lambda d: saved(drawn(d).convert("P"), transparency=255),
    "grey and alpha PNG": lambda d: saved(coloured(d, (0, 0, 0, 255), (0, 0, 0, 0)).convert("LA")),
    "1-bit PNG": lambda d: saved(drawn(d).convert("1")),
    "16-bit PNG": sixteen_bit,
    "CMYK JPEG": lambda d: saved(drawn(d).convert("CMYK"), "JPEG"),
    "progressive JPEG": lambda d: saved(drawn(d).convert("RGB"), "JPEG", progressive=True),
    "poor JPEG": lambda d: saved(drawn(d), "JPEG", quality=15),
    "EXIF rotation": rotated_by_exif,
    **{
        name: lambda d, name=name: saved(drawn(d).convert("RGB"), name)
        for name in ("WEBP", "AVIF", "GIF", "BMP", "TIFF")
    },
}


@pytest.mark.parametrize("make", [*PICTURES.values(), *FILES.values()], ids=[*PICTURES, *FILES])
def test_every_digit_is_read(shipped, make):
    answers = shipped("cnn").predict_many(make(digit) for digit in range(10))
    assert [(a.status, a.digit) for a in answers] == [("ok", digit) for digit in range(10)]


def test_a_broad_marker_gives_the_same_digit(shipped):
    answers = shipped("cnn").predict_many(drawn(digit, pen=32) for digit in range(10))
    assert [answer.digit for answer in answers] == list(range(10))
    assert all(a.status == "ok" for a in answers if a.digit != 1)  # a 1 so broad is nearly a blob


def test_48_megapixel_photo(shipped):
    small = photographed(ruled(drawn(4, (1000, 750), height=130, pen=5), 60), shadow=0.4)
    photo = small.resize((8000, 6000), Image.Resampling.BILINEAR).convert("RGB")
    answer = shipped("cnn").predict(saved(photo, "JPEG"))
    assert (answer.status, answer.digit) == ("ok", 4)


@pytest.mark.parametrize("x", [6, 270])
def test_a_plain_one_at_the_side_is_no_border(shipped, x):
    assert shipped("cnn").predict(drawn([[[0, 0], [0, 100]]], at=(x, 40), pen=8)).digit == 1


def test_a_tightly_cropped_number_keeps_its_one(shipped):
    strokes = [[[-40, 0], [-40, 100]], *STROKES[7]]
    assert shipped("cnn").predict(tight(drawn(strokes, pen=7))).status == "several_digits"


def test_five_whose_bar_does_not_touch(shipped):
    five = [[[24, -4], [70, -8]], STROKES[5][0][1:]]
    assert shipped("cnn").predict(drawn(five, pen=8)).digit == 5


@given(
    digit=st.integers(0, 9),
    height=st.integers(24, 400),
    place=st.tuples(st.floats(0, 1), st.floats(0, 1)),
    inverted=st.booleans(),
)
def test_size_position_and_polarity_do_not_matter(shipped, digit, height, place, inverted):
    pen = max(2, height // 14)
    at = tuple(pen + share * (500 - height - 2 * pen) for share in place)
    image = drawn(digit, (500, 500), height, at, pen)
    assert shipped("cnn").predict(ImageOps.invert(image) if inverted else image).digit == digit


WHITE = Image.new("L", (600, 450), 255)
EMPTY = {
    "white": WHITE,
    "black": Image.new("L", (280, 280)),
    "transparent": Image.new("RGBA", (280, 280)),
    "one pixel": Image.new("L", (1, 1)),
    "noise": photographed(WHITE, noise=10),
    "shadow": photographed(WHITE, shadow=0.6),
    "lined": photographed(ruled(WHITE, 50), shadow=0.3),
    "squared": photographed(ruled(WHITE, 40, squared=True, tilt=6)),
    "dust": marked(WHITE, (300, 200, 303, 200), pen=3),
    "showing through": photographed(drawn(3, ink=248).filter(ImageFilter.BoxBlur(4)), noise=2),
    "on a desk": photographed(on_desk(WHITE, 60)),
}


@pytest.mark.parametrize("image", EMPTY.values(), ids=EMPTY)
def test_empty_sheet_is_blank(shipped, image):
    answer = shipped("cnn").predict(image)
    assert (answer.status, answer.digit, answer.probabilities) == ("blank", None, None)


@given(
    pitch=st.integers(25, 150),
    margin=st.integers(4, 60),
    ink=st.integers(90, 200),
    degrees=st.integers(-4, 4),
)
def test_the_end_of_a_ruling_is_no_one(shipped, pitch, margin, ink, degrees):
    sheet = ImageOps.expand(ruled(WHITE, pitch, squared=True, ink=ink), margin, 255)
    sheet = sheet.rotate(degrees, Image.Resampling.BICUBIC, expand=True, fillcolor=255)
    assert shipped("cnn").predict(photographed(sheet)).status != "ok"


@pytest.mark.parametrize("pair", ["10", "11", "17", "23", "45", "68", "90", "71"])
@pytest.mark.parametrize("pitch", [72, 110, 220])
def test_two_digits_are_several(shipped, pair, pitch):
    left, right = (STROKES[int(digit)] for digit in pair)
    strokes = [*left, *(np.add(stroke, [pitch, 0]) for stroke in right)]
    assert shipped("cnn").predict(drawn(strokes, (500, 280), 140, pen=9)).status == "several_digits"


@pytest.mark.parametrize("pair", ["10", "17", "71", "48"])
def test_two_digits_in_a_notebook_are_several(shipped, pair):
    photo = photographed(ruled(drawn(strokes_of(pair, 130), (600, 450), 140, pen=6), 60))
    assert shipped("cnn").predict(photo).status == "several_digits"


REFUSING = ["cnn", "ensemble", "rnn", "mlp"]


def called_ok(model, pictures):
    answers = model.predict_many(pictures.values())
    return [text for text, answer in zip(pictures, answers, strict=True) if answer.status == "ok"]


@pytest.mark.parametrize("model", REFUSING)
@pytest.mark.parametrize("medium", [Image.Image.copy, photographed])
def test_a_minus_or_a_point_is_never_dropped(shipped, model, medium):
    texts = [sign + digit for sign in "-." for digit in "0123456789"]
    pictures = {text: medium(drawn(strokes_of(text), height=150, pen=9)) for text in texts}
    assert called_ok(shipped(model), pictures) == []


@pytest.mark.parametrize("model", REFUSING)
@pytest.mark.parametrize("medium", [Image.Image.copy, photographed])
def test_a_column_or_a_page_is_not_one_digit(shipped, model, medium):
    texts = ["3\n8", "1\n7", "4\n0\n6", "2\n5\n9\n1\n3", "305\n482\n967", "1 2 3 4\n5 6 7 8\n" * 2]
    pictures = {text: medium(written(text, margin=90)) for text in texts}
    assert called_ok(shipped(model), pictures) == []


@pytest.mark.parametrize("faint", [200, 220])
def test_a_faint_second_digit_is_not_dropped(shipped, faint):
    first, second = drawn(4, (500, 280), at=(60, 50)), drawn(2, (500, 280), at=(260, 50), ink=faint)
    assert shipped("cnn").predict(ImageChops.darker(first, second)).status != "ok"


def test_a_drawing_needs_no_segmenter(shipped, monkeypatch):
    monkeypatch.delattr("inkwise.model.digits.preparation.segment")
    assert [shipped("cnn").predict(drawn(digit)).digit for digit in range(10)] == [*range(10)]
