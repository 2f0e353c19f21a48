"""Unlabelled pictures sorted into groups, so that a person labels groups and not pictures."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path, PurePath

import cv2
import numpy as np

from inkwise.model.answers import CLASS_NAMES
from inkwise.model.errors import BadInput, InkwiseError
from inkwise.model.explain.feature_map import FeatureMap
from inkwise.model.networks.runtime import DeviceChoice
from inkwise.model.normaliser import Normaliser
from inkwise.model.recognizer import Recognizer
from inkwise.training.data.readers import read_samples
from inkwise.training.data.sample import Sample
from inkwise.training.engine.devices import training_on
from inkwise.training.methods.pretrain import learn_encoder
from inkwise.training.pages import write_page
from inkwise.training.progress import console, tracked
from inkwise.training.recipe import Pretrain

AUTOENCODER = "autoencoder"
CODE_SIZE = 128
AUTOENCODER_EXAMPLES = 300_000  # seen in all, however many pictures there are
THUMBNAILS = 1_500


def cluster(source: Path, out: Path, model: str, groups: int, device: DeviceChoice) -> float | None:
    """Copies each group's pictures into a folder. Returns the purity, if they have labels."""
    recognizer = None if model == AUTOENCODER else Recognizer(model, device)
    if recognizer and recognizer.header.task != "digit":
        raise InkwiseError(
            "cluster takes a network for single digits, not a line reader or a detector."
        )
    normaliser = recognizer.header.normaliser if recognizer else Normaliser()
    samples, images = _inked(read_samples(source, "test", need_labels=False), normaliser)
    features = recognizer.features(images) if recognizer else _codes(images, device)
    layout = FeatureMap.fit(features, groups)
    members, places = layout.place(features)
    shown = []
    for number, group in enumerate(np.unique(members), 1):
        name, rows = f"group-{number:02}", np.flatnonzero(members == group)
        typical = (
            features[rows] @ layout.centres[group] / np.linalg.norm(features[rows] + 1e-9, axis=1)
        )
        rows = rows[np.argsort(-typical)]
        (out / name).mkdir(parents=True)
        for row in rows:
            _copy(samples[row], out / name, int(row))
        picked = rows[np.unique(np.linspace(0, len(rows) - 1, THUMBNAILS // groups).astype(int))]
        thumbnails = [
            {"image": images[r], "name": samples[r].place, "x": places[r, 0], "y": places[r, 1]}
            for r in picked
        ]
        x, y = layout.anchors[group]
        shown.append({"name": name, "count": len(rows), "x": x, "y": y, "members": thumbnails})
    write_page("map.html", out / "map.html", title=f"{len(samples):,} pictures", groups=shown)
    labels = [sample.label for sample in samples]
    return purity(members.tolist(), labels) if set(labels) <= set(CLASS_NAMES) else None


def purity(groups: Sequence[int], labels: Sequence[str]) -> float:
    """Return the share that is right if every group is given its commonest label."""
    commonest: dict[int, int] = {}
    for (group, _), count in Counter(zip(groups, labels, strict=True)).items():
        commonest[group] = max(count, commonest.get(group, 0))
    return sum(commonest.values()) / len(labels)


def _inked(samples: list[Sample], normaliser: Normaliser) -> tuple[list[Sample], np.ndarray]:
    kept, images = [], []
    for sample in tracked(samples, "Reading"):
        try:
            image, _ = sample.normalised(normaliser)
        except BadInput as error:
            console.print(f"Skipped {error}")
            continue
        if image is None:
            console.print(f"Skipped {sample.place}: it is blank.")
        else:
            kept.append(sample)
            images.append(image)
    if len(kept) < 2:
        raise BadInput("There are too few pictures with ink to group.")
    return kept, np.array(images)


def _codes(images: np.ndarray, device: DeviceChoice) -> np.ndarray:
    # Blurring makes the codes follow a digit's shape more than the exact path of its strokes.
    soft = np.array(
        [cv2.resize(cv2.GaussianBlur(image, (0, 0), 1.2), (16, 16)) for image in images]
    )
    settings = Pretrain(epochs=AUTOENCODER_EXAMPLES / max(len(images), 128), sparsity=0.3)
    with training_on(device):
        encoder = learn_encoder(soft, CODE_SIZE, settings, seed=0)
    return np.maximum(0, soft.reshape(len(soft), -1) / 255 @ encoder["kernel"] + encoder["bias"])


def _copy(sample: Sample, folder: Path, row: int) -> None:
    """The copies are numbered, since files from different folders may share a name."""
    if isinstance(sample.content, bytes):
        (folder / f"{row:05}-{PurePath(sample.place).name[-200:]}").write_bytes(sample.content)
    else:
        (folder / f"{row:05}.png").write_bytes(cv2.imencode(".png", sample.ink().grey)[1])
