"""A network spec as the same network in PyTorch."""

from collections.abc import Callable, Iterator

import torch
from torch import nn

from inkwise.model.networks.spec import NetworkSpec, Placed


class Apply(nn.Module):
    def __init__(self, function: Callable[[torch.Tensor], torch.Tensor]) -> None:
        super().__init__()
        self.forward = function


def twin(spec: NetworkSpec) -> nn.Module:
    modules = [module for layer in spec.plan for module in _modules(layer)]
    return nn.Sequential(*modules).to(memory_format=torch.channels_last)


def _modules(layer: Placed) -> Iterator[nn.Module]:
    spec, shape = layer.spec, layer.input_shape
    match spec.kind:
        case "conv":
            padding = [before for before, _ in spec.margins(shape)]
            yield nn.Conv2d(shape[2], spec.features, spec.kernel, spec.stride, padding)
            yield nn.BatchNorm2d(spec.features) if spec.batch_norm else nn.Identity()
        case "dense":
            yield nn.Flatten() if len(shape) == 3 else nn.Identity()
            yield nn.Linear(*layer.weight_shapes["kernel"])
            if spec.batch_norm:
                yield Apply(lambda values: values.reshape(-1, spec.features))
                yield nn.BatchNorm1d(spec.features)
                yield Apply(lambda values: values.reshape(-1, *layer.output_shape))
        case "pool":
            yield nn.MaxPool2d(spec.window)
        case "slices":
            yield Apply(lambda maps: maps.permute(0, 2, 3, 1).reshape(-1, *layer.output_shape))
        case "lstm":
            yield nn.LSTM(shape[1], spec.features, batch_first=True)
            yield Apply(lambda result: result[0])
    if getattr(spec, "activation", None) == "relu":
        yield nn.ReLU()


def training_step(spec: NetworkSpec, batch_size: int, bfloat16: bool) -> Callable[[], None]:
    network = twin(spec)
    optimiser = torch.optim.AdamW(network.parameters())
    images = torch.rand(batch_size, 1, *spec.input_shape)
    images = images.contiguous(memory_format=torch.channels_last)

    def step() -> None:
        with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
            scores = network(images).reshape(-1, spec.classes).float()
        optimiser.zero_grad()
        nn.functional.cross_entropy(scores, torch.zeros(len(scores), dtype=torch.long)).backward()
        optimiser.step()

    return step
