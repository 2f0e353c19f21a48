"""A run saved part-way, so that an interruption costs no more than a minute."""

import json
from pathlib import Path

import jax
import numpy as np
import safetensors
import safetensors.numpy

from inkwise.model.checkpoint import Milestone
from inkwise.model.errors import InkwiseError
from inkwise.model.storage import write_atomically
from inkwise.training.loop import Run


def save_run(run: Run, identity: str, path: Path) -> None:
    tensors = {f"state.{n}": np.array(leaf) for n, leaf in enumerate(jax.tree.leaves(run.state))}
    tensors |= {f"best.{name}": values for name, values in run.best.items()}
    history = [milestone.model_dump() for milestone in run.history]
    facts = {"identity": identity, "step": run.step, "history": history, "recent": run.recent}
    write_atomically(path, safetensors.numpy.save(tensors, {"run": json.dumps(facts)}))


def load_run(fresh: Run, identity: str, path: Path) -> Run:
    """The saved run, in the shape of a fresh one of the same recipe and data."""
    try:
        with safetensors.safe_open(path, "numpy") as file:
            facts = json.loads(file.metadata()["run"])
        tensors = safetensors.numpy.load_file(path)
    except (OSError, safetensors.SafetensorError) as error:
        raise InkwiseError(f"Cannot resume from {path} ({error}). Leave out --resume.") from error
    if facts["identity"] != identity:
        raise InkwiseError(
            f"{path} is from another recipe or other data. Repeat the first command with "
            "--resume, or leave --resume out to start again."
        )
    shape = jax.tree.structure(fresh.state)
    return Run(
        shape.unflatten([tensors[f"state.{n}"] for n in range(shape.num_leaves)]),
        facts["step"],
        [Milestone(**milestone) for milestone in facts["history"]],
        {n.removeprefix("best."): v for n, v in tensors.items() if n.startswith("best.")},
        facts["recent"],
    )
