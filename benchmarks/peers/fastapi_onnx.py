"""FastAPI with ONNX Runtime. Arguments: PORT WORKERS."""

import sys

import uvicorn
from fastapi import FastAPI, UploadFile

from benchmarks.peers.preparing import answer, prepare, session

app = FastAPI()
network = session()


@app.post("/api/v1/predict")
async def predict(file: UploadFile) -> dict[str, object]:
    (chances,) = network.run(None, {"image": prepare(await file.read())[None]})
    return answer(chances[0])


if __name__ == "__main__":
    port, workers = map(int, sys.argv[1:])
    uvicorn.run("benchmarks.peers.fastapi_onnx:app", port=port, workers=workers, log_level="error")
