"""Several checkpoints as one model."""

from collections.abc import Sequence

from pydantic import ValidationError

from inkwise.model.checkpoint import Checkpoint, Header
from inkwise.model.errors import InkwiseError, describe
from inkwise.model.networks.engine import runner
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.training.data.prepare import prepare
from inkwise.training.evaluation.calibrate import calibrate
from inkwise.training.recipe import Data, Recipe


def combine(
    checkpoints: Sequence[Checkpoint], data: Data, device: DeviceChoice = "auto"
) -> Checkpoint:
    """Return a model that averages the logits, calibrated on the validation split of `data`."""
    headers = [checkpoint.header for checkpoint in checkpoints]
    if any(header.task != "digit" for header in headers):
        raise InkwiseError(
            "Only models of single digits can form an ensemble, such as cnn and rnn."
        )
    if len({(header.normaliser, header.refuses) for header in headers}) > 1:
        raise InkwiseError("An ensemble's members need the same normaliser and the same outputs.")
    members = tuple(member for header in headers for member in header.members)
    weights = [weights for checkpoint in checkpoints for weights in checkpoint.weights]
    try:
        header = Header(members=members, normaliser=headers[0].normaliser)
    except ValidationError as error:
        raise InkwiseError(f"That is too large for an ensemble: {describe(error)}") from error
    run = runner(Checkpoint(header, weights), device)
    split = prepare(Recipe(network=members[0].spec, normaliser=header.normaliser, data=data))
    logits = run(split.validation.images)
    return Checkpoint(header, weights).with_results(*calibrate(logits, split.validation.labels))
