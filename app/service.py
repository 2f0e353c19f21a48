"""A worker's loaded models, and where its work runs."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import TypeVar

from inkwise.app.batching import Batcher
from inkwise.app.cores import usable_cores
from inkwise.app.inputs import Input
from inkwise.app.settings import Settings
from inkwise.model.answers import Prediction
from inkwise.model.errors import BadInput, TooLarge, UnknownModel
from inkwise.model.ink import Ink
from inkwise.model.limits import Limits
from inkwise.model.recognizer import Recognizer

Result = TypeVar("Result")

# Input within these takes a few milliseconds at most, and is read on the event loop.
SMALL = Limits(max_bytes=200_000, max_pixels=400_000, max_stroke_points=2_000)
BATCH_CHUNK = 32
MOST_THREADS = 4  # each may hold a decoded photo


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        files = settings.model_files()
        self.recognizers = {name: Recognizer(file, settings.device) for name, file in files.items()}
        self.default_model = next(iter(files))
        for recognizer in self.recognizers.values():
            recognizer.warm_up()
        self._small = Limits(**{name: min(most, getattr(settings, name)) for name, most in SMALL})
        self._batcher = Batcher()
        self._threads = ThreadPoolExecutor(min(usable_cores(), MOST_THREADS))

    def recognizer(self, name: str | None) -> Recognizer:
        try:
            return self.recognizers[name or self.default_model]
        except KeyError:
            known = ", ".join(self.recognizers)
            raise UnknownModel(f"There is no model {name!r}. Choose from {known}.") from None

    async def with_ink(self, source: Input, work: Callable[[Ink], Result]) -> Result:
        """Small input is handled at once; large input on a thread, where it holds up no other."""
        try:
            ink = source(self._small)
        except TooLarge:
            return await self.on_thread(lambda: work(source(self.settings)))
        return work(ink)

    async def on_thread(self, work: Callable[[], Result]) -> Result:
        return await asyncio.get_running_loop().run_in_executor(self._threads, work)

    async def predict(
        self, recognizer: Recognizer, source: Input, min_confidence: float
    ) -> Prediction:
        image = await self.with_ink(source, recognizer.normalise)
        return await self._batcher.classify(recognizer, image, min_confidence)

    async def predict_batch(
        self, recognizer: Recognizer, sources: Sequence[Input], min_confidence: float
    ) -> list[Prediction | BadInput]:
        loaders = [partial(source, self.settings) for source in sources]
        chunks = [loaders[at : at + BATCH_CHUNK] for at in range(0, len(loaders), BATCH_CHUNK)]
        work = [partial(recognizer.predict_each, chunk, min_confidence) for chunk in chunks]
        answers = await asyncio.gather(*map(self.on_thread, work))
        return [answer for chunk in answers for answer in chunk]
