"""The tasks that a network can do, and what each demands of its input and output."""

from typing import Literal

from inkwise.model.answers import CLASS_NAMES, DIGITS
from inkwise.model.networks.spec import MOST_ACTIVATIONS, NetworkSpec

Task = Literal["digit", "line", "detection", "segmentation"]
MAP_TASKS = ("detection", "segmentation")  # Their networks give maps, and answer no one.

BLANK = "_"  # CTC's blank, which is the last symbol of every alphabet
FORMAT_1_ALPHABET = "0123456789.,-#?_"  # of readers and recipes that do not name their own
WIDEST_LINE = 2048  # A longer crop is squeezed to this many pixels.


def check_fit(spec: NetworkSpec, task: Task, alphabet: str | None, input_size: int) -> None:
    """Raises ValueError unless the network can do the task on inputs of the normaliser's size."""
    if (task == "line") != (alphabet is not None):
        raise ValueError('the task "line" needs an alphabet, and no other task has one')
    last = spec.plan[-1]
    gives_maps = len(last.output_shape) == 3
    if task in MAP_TASKS:
        if not gives_maps:
            raise ValueError(f"for {task}, the last layer ({last.name}) must give maps")
    elif gives_maps:
        raise ValueError(f"the last layer ({last.name}) gives maps; end with a `dense` layer")
    elif alphabet is None:
        _check_classifier(spec, input_size)
    else:
        _check_reader(spec, alphabet, input_size)


def _check_classifier(spec: NetworkSpec, input_size: int) -> None:
    if spec.classes not in (DIGITS, len(CLASS_NAMES)):
        raise ValueError(
            f"the last layer ({spec.plan[-1].name}) needs 10 features, or 12 to refuse non-digits"
        )
    if any(getattr(layer, "backwards", False) for layer in spec.layers):
        raise ValueError(
            "only a line reader's layers go backwards: a digit is read at the last step"
        )
    if spec.input_shape != (input_size, input_size):
        raise ValueError("network.input_shape must be normaliser.size both ways")


def _check_reader(spec: NetworkSpec, alphabet: str, input_size: int) -> None:
    if len(set(alphabet)) < max(2, len(alphabet)) or not alphabet.endswith(BLANK):
        raise ValueError(f"an alphabet has each of its symbols once, and then the blank {BLANK!r}")
    if spec.classes != len(alphabet):
        raise ValueError(
            f"the last layer ({spec.plan[-1].name}) needs {len(alphabet)} features, "
            "one for each symbol of the alphabet"
        )
    by_columns = any(getattr(layer, "along", None) == "columns" for layer in spec.layers)
    if not by_columns or spec.input_shape[0] != input_size:
        raise ValueError("a line reader takes normaliser.size rows, and slices them by columns")
    if spec.activations * WIDEST_LINE // spec.input_shape[1] > 4 * MOST_ACTIVATIONS:
        raise ValueError("a long line would take this reader too much memory")
