"""A worker's loaded models, and where its work runs."""

import asyncio
import threading
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice
from operator import length_hint

import orjson

from inkwise.app.middleware import metrics
from inkwise.app.problems import Overloaded
from inkwise.app.serving.batching import Batcher
from inkwise.app.serving.registry import ModelRegistry
from inkwise.app.serving.scheduler import THREADS, Priority, Scheduler
from inkwise.app.settings import Settings
from inkwise.model.answers import Prediction
from inkwise.model.digits.preparation import normalise_each
from inkwise.model.errors import BadInput, TooLarge
from inkwise.model.ink import Ink, load_each
from inkwise.model.ink.document import Page
from inkwise.model.limits import Limits
from inkwise.model.reading.reader import Options
from inkwise.model.reading.results import FormReading, Reading
from inkwise.model.recognizer import Recognizer
from inkwise.model.sheets.form import Form

ALL_PAGES = range(1, 10**9)

Input = Callable[[Limits], Ink]  # It is not yet decoded, so that the service can choose where.

# Input within these takes a few milliseconds at most, and is read on the event loop.
SMALL = Limits(max_bytes=200_000, max_pixels=400_000, max_stroke_points=2_000)
CHUNK_ITEMS, CHUNK_SECONDS = 16, 0.05  # A turn at a batch ends at whichever comes first.


class Service:
    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.models = ModelRegistry(settings)
        self._small = Limits(**{name: min(most, getattr(settings, name)) for name, most in SMALL})
        self._batcher = Batcher()
        self._answer_bytes = 0  # Unfinished readings hold this much, counted as JSON.
        self.on_thread = Scheduler().run

    def recognizer(self, name: str | None) -> Recognizer:
        return self.models.get(name)

    async def with_ink[Result](self, source: Input, work: Callable[[Ink], Result]) -> Result:
        """Return what `work` makes of the ink: on the loop if it is small, or else on a thread."""
        # The pauses have requests that came together take each step in a row, while the processor
        # has its code at hand.
        await asyncio.sleep(0)
        try:
            ink = source(self._small).load()
        except TooLarge:
            return await self.on_thread(lambda: work(source(self.settings)), Priority.LARGE)
        await asyncio.sleep(0)
        return work(ink)

    async def with_ink_on_thread[Result](
        self, source: Input, work: Callable[[Ink], Result]
    ) -> Result:
        """Return what slow `work` makes of the ink. A large body gives way to small ones."""
        return await self.on_thread(lambda: work(source(self.settings)), self._priority_of(source))

    async def predict(
        self, recognizer: Recognizer, source: Input, min_confidence: float
    ) -> Prediction:
        image = await self.with_ink(source, recognizer.normalise)
        return await self._batcher.classify(recognizer, image, min_confidence)

    async def read(
        self, recognizer: Recognizer, source: Input, options: Options, numbers: range = ALL_PAGES
    ) -> Reading:
        recognizer.expect("line")
        pages = await self._each_page(
            source, numbers, lambda page: recognizer.read_page(page, options, self.settings)
        )
        reading = recognizer.reading(pages, options.min_confidence)
        metrics.count_batch(recognizer.name, [reading])
        return reading

    async def read_form(
        self,
        recognizer: Recognizer,
        source: Input,
        form_file: bytes,
        min_confidence: float,
        numbers: range = ALL_PAGES,
    ) -> FormReading:
        recognizer.expect("line")
        form = await self.on_thread(partial(Form.from_bytes, form_file, self.settings))
        pages = await self._each_page(
            source,
            numbers,
            lambda page: recognizer.forms(page, form, min_confidence, self.settings),
        )
        metrics.count_batch(recognizer.name, pages)
        return FormReading(recognizer.name, recognizer.checkpoint.version, pages)

    async def _each_page[Result](
        self, source: Input, numbers: range, read: Callable[[Page], Result]
    ) -> list[Result]:
        """Return each page's answer. Each takes a turn, and no pixels are held between."""

        def work(number: int) -> tuple[Result, bool]:
            page = source(self.settings).page(number)
            if page is None:
                raise BadInput(f"The file has no page {number}. Ask for an earlier one.")
            return read(page), page.is_last or number == numbers[-1]

        pages: list[Result] = []
        is_last, held = False, 0
        try:
            while not is_last:
                priority = Priority.CONTINUED if pages else self._priority_of(source)
                answer, is_last = await self.on_thread(partial(work, numbers[len(pages)]), priority)
                pages.append(answer)
                if not is_last:
                    size = len(orjson.dumps(answer))
                    held, self._answer_bytes = held + size, self._answer_bytes + size
                    self._check_answer_bytes(held)
        finally:
            self._answer_bytes -= held
        return pages

    async def predict_batch(
        self, recognizer: Recognizer, sources: Sequence[Input], min_confidence: float
    ) -> list[Prediction | BadInput]:
        """Return each source's prediction or error, in order. They take turns in chunks."""
        answers: dict[int, Prediction | BadInput] = {}
        waiting = iter(range(len(sources)))  # Both threads take from it.
        normalising = threading.Lock()  # Two threads in its many short calls only trade the GIL.

        def work() -> None:
            inks: dict[int, Ink | BadInput] = {}
            deadline = time.monotonic() + CHUNK_SECONDS
            for place in islice(waiting, CHUNK_ITEMS):
                (inks[place],) = load_each([partial(sources[place], self.settings)])
                if time.monotonic() > deadline:
                    break
            with normalising:
                images = normalise_each(inks.values(), recognizer.header.normaliser)
            answers.update(zip(inks, recognizer.classify_each(images, min_confidence), strict=True))

        async def take_turns() -> None:
            while length_hint(waiting):
                await self.on_thread(work, Priority.CONTINUED)

        if len(sources) <= CHUNK_ITEMS:
            await self.on_thread(work, Priority.SMALL)
        await asyncio.gather(*(take_turns() for _ in range(THREADS)))
        in_order = [answers[place] for place in range(len(sources))]
        metrics.count_batch(recognizer.name, in_order)
        return in_order

    def _priority_of(self, source: Input) -> Priority:
        try:
            source(self._small)  # This decodes nothing.
        except TooLarge:
            return Priority.LARGE
        return Priority.SMALL

    def _check_answer_bytes(self, own: int) -> None:
        most = self.settings.max_answer_bytes
        if own > most:
            raise TooLarge(f"The answer would be larger than {most:,} bytes. Split the file.")
        if self._answer_bytes > most:
            raise Overloaded("The server is busy with other long files. Try again soon.")
