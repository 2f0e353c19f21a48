"""The one recogniser, behind Python callers, the command line and the routes."""

import os
from collections.abc import Collection, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from inkwise.model.answers import Prediction, Status
from inkwise.model.catalogue import DEFAULT_MODEL, DEFAULT_READER, locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.digits.preparation import normalise
from inkwise.model.errors import BadInput, InkwiseError
from inkwise.model.explain.activations import Tracer
from inkwise.model.ink import Source, to_ink
from inkwise.model.ink.document import Page
from inkwise.model.ink.grey import Grey
from inkwise.model.limits import DEFAULT_LIMITS, Limits
from inkwise.model.networks.engine import Runner, runner
from inkwise.model.networks.runtime import GPU_BATCHES, DeviceChoice, platform_of
from inkwise.model.reading.patterns import Expectation
from inkwise.model.reading.pyramid import load_detector
from inkwise.model.reading.reader import Options, Reader
from inkwise.model.reading.results import FormReading, Reading
from inkwise.model.sheets.form import Form
from inkwise.model.sheets.forms import FormReader
from inkwise.model.sheets.tables import read_with_tables
from inkwise.model.tasks import Task

ADVICE = {
    "digit": f"reads single digits. For whole numbers, use {DEFAULT_READER}.",
    "line": f"reads whole numbers. Use `read`, or the model {DEFAULT_MODEL}.",
    "detection": f"only finds writing. Use {DEFAULT_MODEL} for a digit, or {DEFAULT_READER}.",
    "segmentation": f"only finds a digit's ink. Use {DEFAULT_MODEL} to read it.",
}


class Recognizer:
    """Reads digits with a shipped model, by name, or with a checkpoint file.

    A source is a file's path or bytes, a Pillow image, an array of pixels, or an `Ink`, which
    `Ink.from_strokes` makes of a drawing.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] = DEFAULT_MODEL,
        device: DeviceChoice = "auto",
        *,
        loaded: Checkpoint | None = None,  # the model's checkpoint, if the caller has it already
    ) -> None:
        file = locate(model)
        self.name, self._file = file.stem, file
        self.checkpoint = loaded or Checkpoint.load(file)
        self.header = self.checkpoint.header
        self.device = platform_of(device)
        self._trace = Tracer(self.checkpoint)

    def warm_up(self) -> None:
        """Load now all that a call could need, instead of on first use."""
        if self.header.reads_lines:
            _ = self._reader
        elif self.header.task == "digit":
            self._trace.warm_up()
            for count in GPU_BATCHES if self.device == "gpu" else (1,):
                self.logits(np.zeros((count, *self.checkpoint.specs[0].input_shape), np.uint8))

    def predict(self, source: Source, min_confidence: float = 0) -> Prediction:
        return self.predict_many([source], min_confidence)[0]

    def predict_many(
        self, sources: Iterable[Source], min_confidence: float = 0
    ) -> list[Prediction]:
        return self.classify([self.normalise(source) for source in sources], min_confidence)

    def classify_each(
        self, images: Sequence[Grey | BadInput | None], min_confidence: float = 0
    ) -> list[Prediction | BadInput]:
        """Return what `classify` does, but an error in place of an image stays in its place."""
        read = [image for image in images if not isinstance(image, BadInput)]
        answers = iter(self.classify(read, min_confidence))
        return [image if isinstance(image, BadInput) else next(answers) for image in images]

    def normalise(self, source: Source) -> Grey | None:
        """Return the network's input, or None if it is blank: the first half of `predict`."""
        return normalise(to_ink(source), self.header.normaliser)

    def classify(
        self, images: Sequence[Grey | None], min_confidence: float = 0
    ) -> list[Prediction]:
        """Return a prediction for each normalised image: the second half of `predict`."""
        self.expect("digit")
        inked = [image for image in images if image is not None]
        answers = iter(
            self._predictions(self.logits(np.array(inked)), min_confidence) if inked else ()
        )
        return [self._blank if image is None else next(answers) for image in images]

    def explain(
        self, source: Source, min_confidence: float = 0, exact: Collection[str] = ()
    ) -> dict[str, Any]:
        """Return the prediction, the network's input, and each layer's activations.

        The layers named in `exact` are also given at full precision.
        """
        self.expect("digit")
        image = self.normalise(source)
        logits, account = self._trace(image, exact)
        prediction = self._blank if image is None else self._predictions(logits, min_confidence)[0]
        return vars(prediction) | account

    def embed(self, source: Source) -> np.ndarray | None:
        """Return the features that the last layer is given, or None for a blank picture."""
        self.expect("digit")
        image = self.normalise(source)
        self.checkpoint.single("The map")
        return None if image is None else self._trace.features(image)

    def features(self, images: Iterable[Grey]) -> np.ndarray:
        """Return the features of each normalised image; for an ensemble, its first member's."""
        return np.array([self._trace.features(image) for image in images])

    def read(
        self,
        source: Source,
        min_confidence: float = 0,
        limits: Limits = DEFAULT_LIMITS,
        with_steps: bool = False,
        *,
        pattern: str | None = None,
        min: float | None = None,
        max: float | None = None,
    ) -> Reading:
        """Return every number and table in a picture, a drawing or a PDF. It needs `number`.

        Each number is read as the likeliest that matches `pattern` and lies from `min` to `max`.
        """
        self.expect("line")
        options = Options(min_confidence, with_steps, Expectation.of(pattern, min, max))
        pages = to_ink(source, limits).pages()
        answers = [self.read_page(page, options, limits) for page in pages]
        return self.reading(answers, min_confidence)

    def read_page(self, page: Page, options: Options, limits: Limits) -> Reading:
        """Return one page's part of a `reading`, for callers that share out their time."""
        self.expect("line")
        return read_with_tables(self._reader, self._reader.transcribe(page, limits), options)

    def reading(self, pages: list[Reading], min_confidence: float = 0) -> Reading:
        """Return a document's answer, from what `read_page` gave for each of its pages."""
        return self._reader.join(pages, min_confidence)

    def read_form(
        self,
        source: Source,
        form: Form | str | os.PathLike[str],
        min_confidence: float = 0,
        limits: Limits = DEFAULT_LIMITS,
    ) -> FormReading:
        """Return a form's fields on each page of a picture or a PDF. It needs `number`."""
        self.expect("line")
        form = form if isinstance(form, Form) else Form.load(Path(form), limits)
        pages = to_ink(source, limits).pages()
        answers = [self.forms(page, form, min_confidence, limits) for page in pages]
        return FormReading(self.name, self.checkpoint.version, answers)

    @cached_property
    def logits(self) -> Runner:
        """The function from a batch of normalised images to their logits."""
        return runner(self.checkpoint, self.device)

    @cached_property
    def forms(self) -> FormReader:
        """The reader of one page of a form, for callers that share out their time."""
        return FormReader(self._reader)

    def expect(self, task: Task) -> None:
        """Refuses a call that is meant for a model of another task."""
        if task != self.header.task:
            raise InkwiseError(f"{self.name} {ADVICE[self.header.task]}")

    def _predictions(self, logits: np.ndarray, min_confidence: float) -> list[Prediction]:
        verdicts = self.header.calibration.verdicts(logits, min_confidence)
        return [Prediction(self.name, self.checkpoint.version, *verdict) for verdict in verdicts]

    @cached_property
    def _reader(self) -> Reader:
        return Reader(self.name, self.checkpoint, load_detector(self._file), self.device)

    @cached_property
    def _blank(self) -> Prediction:
        return Prediction(self.name, self.checkpoint.version, Status.BLANK, None, 0.0, None)
