"""KServe's own client against a server, and the manifests against their schemas. Argument: URL."""

import asyncio
import sys
from pathlib import Path

import kserve
import kubernetes_validate
import numpy as np
import yaml

ROOT = Path(__file__).parents[1]


async def check_client(url):
    client = kserve.InferenceRESTClient(kserve.RESTConfig(protocol="v2"))
    assert await client.is_server_live(url) and await client.is_server_ready(url)
    assert await client.is_model_ready(url, "cnn")
    seven = np.array([(ROOT / "docs/images/seven.png").read_bytes()], object)
    one = np.pad(np.ones((1, 20, 2), np.float32), ((0, 0), (4, 4), (13, 13)))
    for name, datatype, values, digit in (("image", "BYTES", seven, 7), ("pixels", "FP32", one, 1)):
        tensor = kserve.InferInput(name, list(values.shape), datatype)
        tensor.set_data_from_numpy(values)
        reply = await client.infer(url, kserve.InferRequest("cnn", [tensor]), model_name="cnn")
        assert reply.get_output_by_name("digit").as_numpy().tolist() == [digit]


def check_manifests():
    """KServe's classes name its own keys, and Kubernetes' schema judges the container."""
    example = yaml.safe_load((ROOT / "deploy/kserve.yaml").read_text())
    assert example["apiVersion"] == kserve.constants.KSERVE_V1BETA1
    assert example["kind"] == kserve.constants.KSERVE_KIND_INFERENCESERVICE
    predictor = example["spec"]["predictor"]
    for part, kind in (
        (example, kserve.V1beta1InferenceService),
        (example["spec"], kserve.V1beta1InferenceServiceSpec),
        (predictor, kserve.V1beta1PredictorSpec),
    ):
        assert part.keys() <= set(kind.attribute_map.values())
    pod = {"apiVersion": "v1", "kind": "Pod", "metadata": example["metadata"], "spec": predictor}
    for resource in [pod, *yaml.safe_load_all((ROOT / "deploy/kubernetes.yaml").read_text())]:
        kubernetes_validate.validate(resource, "1.33", strict=True)


if __name__ == "__main__":
    asyncio.run(check_client(sys.argv[1]))
    check_manifests()
