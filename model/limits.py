"""How large an input may be."""

from pydantic import BaseModel, PositiveInt


class Limits(BaseModel):
    max_bytes: PositiveInt = 64 * 2**20
    max_pixels: PositiveInt = 120_000_000
    max_stroke_points: PositiveInt = 100_000
    max_batch_items: PositiveInt = 2_000


DEFAULT_LIMITS = Limits()
