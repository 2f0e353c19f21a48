"""LitServe with batching, on ONNX Runtime. Arguments: PORT WORKERS."""

import sys

import litserve
import numpy as np
from fastapi import Request

from benchmarks.peers.preparing import answer, prepare, session


class Digits(litserve.LitAPI):
    def setup(self, device: str) -> None:
        self.network = session()

    def decode_request(self, request: Request) -> np.ndarray:
        return prepare(request["file"].file.read())

    def predict(self, images: np.ndarray) -> np.ndarray:
        return self.network.run(None, {"image": images})[0]

    def encode_response(self, chances: np.ndarray) -> dict[str, object]:
        return answer(chances)


if __name__ == "__main__":
    port, workers = map(int, sys.argv[1:])
    api = Digits(max_batch_size=16, batch_timeout=0.002, api_path="/api/v1/predict")
    server = litserve.LitServer(api, accelerator="cpu", workers_per_device=workers)
    server.run(host="127.0.0.1", port=port, log_level="error", generate_client_file=False)
