"""Compiles every shipped model and every recipe for two A100s, on a machine that has no GPU.

`make gpu-check` runs it. It finds what XLA's GPU compiler refuses, but it runs nothing.
"""

import sys
from functools import partial

import jax
import numpy as np
from jax.experimental.topologies import get_topology_desc
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from inkwise.model.catalogue import catalogue, locate
from inkwise.model.checkpoint import Checkpoint
from inkwise.model.networks.layers.base import UNLEARNT
from inkwise.model.networks.network import Network
from inkwise.training.engine.state import Batch, Constants, State
from inkwise.training.engine.steps import Steps
from inkwise.training.recipe import built_in_recipes, load_recipe

# XLA's GpuTargetConfigProto, with the card's published limits.
A100 = """
platform_name: "CUDA"
device_description_str: "A100"
runtime_version { major: 12 minor: 8 }
dnn_version_info { major: 9 minor: 8 }
gpu_device_info {
  cuda_compute_capability { major: 8 }
  core_count: 108  fpus_per_core: 64  clock_rate_ghz: 1.41
  device_memory_size: 40000000000  memory_bandwidth: 1555000000000  l2_cache_size: 41943040
  threads_per_warp: 32  threads_per_block_limit: 1024  threads_per_core_limit: 2048
  block_dim_limit_x: 2147483647  block_dim_limit_y: 65535  block_dim_limit_z: 65535
  shared_memory_per_block: 49152  shared_memory_per_block_optin: 166912
  shared_memory_per_core: 167936
  registers_per_block_limit: 65536  registers_per_core_limit: 65536
}
"""
BATCH = 32


def compile_on(devices, function, *arguments):
    replicated = NamedSharding(Mesh(devices, ("batch",)), PartitionSpec())
    shapes = jax.tree.map(
        lambda x: jax.ShapeDtypeStruct(x.shape, x.dtype, sharding=replicated), arguments
    )
    # Autotuning would time kernels on the card.
    jax.jit(function).lower(*shapes).compile({"xla_gpu_autotune_level": 0})


def compile_model(name, devices):
    checkpoint = Checkpoint.load(locate(name))

    def traces(weights, images):
        networks = map(partial(Network, platform="gpu"), checkpoint.specs, weights, strict=True)
        return [network.trace(images / 255) for network in networks]

    images = np.zeros((BATCH, *checkpoint.specs[0].input_shape), np.uint8)
    with jax.default_matmul_precision("float32"):
        compile_on(devices[:1], traces, checkpoint.weights, images)


def compile_recipe(name, devices):
    start = Checkpoint.load(locate("cnn")).header if name == "finetune" else None
    recipe = load_recipe(name, start=start)
    sharded = NamedSharding(Mesh(devices, ("batch",)), PartitionSpec("batch"))
    steps = Steps(recipe, 1000, recipe.bfloat16, sharded, "gpu")
    weights = {key: np.zeros(shape, "f") for key, shape in recipe.network.weight_shapes.items()}
    statistics = {key: weights.pop(key) for key in list(weights) if key.endswith(UNLEARNT)}
    state = State(weights, statistics, jax.eval_shape(steps.init_optimiser, weights))
    batch = Batch(np.zeros((BATCH, *recipe.network.input_shape), np.uint8), labels_for(recipe))
    number, rows = np.int32(0), np.zeros((25, BATCH), np.int32)
    teacher = weights | statistics if recipe.rehearse else {}
    carry, constants = (state, np.zeros(2, "f")), Constants(*batch, number, {}, teacher)
    compile_on(devices, steps.train_steps, carry, constants, rows, number, number)
    compile_on(devices, steps.eval_step, state, batch)


def labels_for(recipe):
    output_shape = recipe.network.plan[-1].output_shape
    if recipe.task == "detection":
        rows, columns, channels = output_shape
        return np.zeros((BATCH, rows, columns, channels + 2), np.uint8)  # with the two masks
    if recipe.task == "segmentation":
        return np.zeros((BATCH, *output_shape), np.uint8)
    if recipe.rehearse:
        return np.zeros((BATCH, output_shape[-1]), "f")
    return np.zeros((BATCH, 2, 20) if recipe.task == "line" else BATCH, np.int32)


def main(only):
    jax.config.update("jax_platforms", "cpu")  # the plugin then loads without looking for a driver
    jax.devices()
    devices = get_topology_desc("", "cuda", target_config=A100, topology="1x1x2").devices
    for check, names in ((compile_model, catalogue()), (compile_recipe, built_in_recipes())):
        for name in names:
            if name in only or not only:
                print(check.__name__, name, flush=True)
                check(name, devices)


if __name__ == "__main__":
    main(sys.argv[1:])
