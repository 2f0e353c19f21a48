"""A model as an ONNX file, which any runtime can fuse and speed up."""

from onnx import ModelProto, TensorProto, helper

from inkwise.model.checkpoint import Checkpoint
from inkwise.model.networks.graph import IMAGE, Graph, add_model
from inkwise.model.tasks import MAP_TASKS


def to_onnx(checkpoint: Checkpoint) -> ModelProto:
    """Return a graph from `image` to calibrated `probabilities`, or to a U-Net's `maps`."""
    header, spec, graph = checkpoint.header, checkpoint.specs[0], Graph()
    height, width = spec.input_shape
    shapes: dict[str, tuple[list[int | str], list[str]]] = {
        "digit": ([height, width], []),
        "line": ([height, "width"], ["steps"]),
    }
    image_shape, output_shape = shapes.get(header.task, (["height", "width"], ["rows", "columns"]))
    output = add_model(graph, IMAGE, checkpoint)
    if header.task in MAP_TASKS:
        result = graph("Identity", output, name="maps")
    else:
        logits = graph("Div", output, float(header.calibration.temperature))
        result = graph("Softmax", logits, name="probabilities")
    model = graph.model(
        TensorProto.FLOAT, ["batch", *image_shape], {result: ["batch", *output_shape, spec.classes]}
    )
    settings = header.model_dump_json(include={"task", "alphabet", "normaliser", "calibration"})
    helper.set_model_props(model, {"version": checkpoint.version, "settings": settings})
    return model
