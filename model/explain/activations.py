"""What each layer of a network made of one picture."""

from collections.abc import Collection
from functools import cached_property
from typing import Any

import numpy as np

from inkwise.model.answers import DIGITS
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.explain.anatomy import find_layer
from inkwise.model.explain.encoding import as_floats, as_levels, data_url, input_levels
from inkwise.model.ink.grey import Grey
from inkwise.model.networks.engine import layer_runner
from inkwise.model.networks.sessions import Session


class Tracer:
    def __init__(self, checkpoint: Checkpoint) -> None:
        self._checkpoint = checkpoint
        self._empty_input = np.zeros((checkpoint.header.normaliser.size,) * 2, np.uint8)

    def warm_up(self) -> None:
        if len(self._checkpoint.header.members) == 1:
            self(None)

    def __call__(
        self, image: Grey | None, exact: Collection[str] = ()
    ) -> tuple[np.ndarray, dict[str, Any]]:
        """Return the final logits, as one row, and an account of the pass that gave them.

        The layers named in `exact` come with all that is inside them, at full precision.
        """
        spec, weights = self._checkpoint.single("explain")
        for name in exact:
            find_layer(spec, name)
        seen = self._empty_input if image is None else image
        values, layers = self._values(seen), []
        for layer, x, output in zip(spec.plan, values[:-1], values[1:], strict=True):
            entry = {"name": layer.name, "kind": layer.spec.kind, "shape": layer.output_shape}
            entry["activations"] = as_levels(output)
            if layer.name in exact:
                inside = {"output": output} | layer.spec.replay(layer.own(weights), x)
                entry["exact"] = {name: as_floats(inside[name]) for name in sorted(inside)}
            layers.append(entry)
        account = {"input": data_url(seen), "input_values": input_levels(seen), "layers": layers}
        logits = values[-1][0]
        if logits.ndim == 2:
            probabilities = self._checkpoint.header.calibration.probabilities(logits[:, :DIGITS])
            account["steps"] = probabilities.round(8).tolist()
        return logits.reshape(-1, spec.classes)[-1:], account

    def features(self, image: Grey) -> np.ndarray:
        """Return what the first network's last layer is given: its description of the picture."""
        (features,) = self._values(image)[-2]
        return features[-1] if features.ndim == 2 else features.ravel()

    def _values(self, image: Grey) -> list[np.ndarray]:
        """Return the first network's input, and then each layer's output, as batches of one."""
        return [image[None, ..., None] / np.float32(255), *self._layers(image[None])]

    @cached_property
    def _layers(self) -> Session:
        return layer_runner(self._checkpoint.specs[0], self._checkpoint.weights[0])
