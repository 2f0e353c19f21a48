"""How large an input may be."""

from pydantic import BaseModel, PositiveInt


class Limits(BaseModel):
    max_bytes: PositiveInt = 64 * 2**20
    max_pixels: PositiveInt = 120_000_000
    max_stroke_points: PositiveInt = 100_000
    max_json_values: PositiveInt = 8_000_000
    max_pages: PositiveInt = 200
    max_marks: PositiveInt = 5_000  # numbers and words on one page
    max_batch_items: PositiveInt = 2_000


DEFAULT_LIMITS = Limits()
