"""The service under load, beside its peers."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import httpx
import psutil

from benchmarks.harness import alternate, command, report, seconds, write_drawings
from tests.support import INKWISE, free_port, serving

FILES = 1_000
SCRIPT = Path(__file__).with_name("load.lua")
DEFAULTS = {"INKWISE_WORKERS": ""}
PEERS = {"FastAPI + ONNX Runtime": "fastapi_onnx", "LitServe, batching": "litserve_batching"}


def wrk(url: str, folder: Path, connections: int, duration: int, route: str = "predict") -> dict:
    words = ["wrk", "-t1", f"-c{connections}", f"-d{duration}s", "--timeout", "20s", "-s", SCRIPT]
    output = subprocess.check_output([*words, f"{url}/api/v1/{route}", "--", folder, str(FILES)])
    result = json.loads(output.splitlines()[-1])
    if result["failed"]:
        raise RuntimeError(f"{result['failed']} requests to {url} failed")
    return result


@contextmanager
def peer(module: str, workers: int, picture: Path, **variables: str) -> Iterator[str]:
    port = free_port()
    words = [sys.executable, "-m", f"benchmarks.peers.{module}", str(port), str(workers)]
    process = psutil.Popen(words, env=os.environ | variables, stdout=subprocess.DEVNULL)
    url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(200):
            with suppress(httpx.HTTPError):
                httpx.post(
                    f"{url}/api/v1/predict", files={"file": picture.read_bytes()}
                ).raise_for_status()
                break
            time.sleep(0.1)
        yield url
    finally:
        for own in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                own.kill()


def throughput(scratch: Path, rounds: int) -> None:
    folder, model = scratch / "load", scratch / "cnn.onnx"
    picture = write_drawings(folder, FILES)[0]
    command(INKWISE, "export", "cnn", "--out", model)()
    with ExitStack() as running:
        urls = {"Inkwise": running.enter_context(serving(**DEFAULTS))[0]}
        for name, module in PEERS.items():
            start = partial(peer, module, picture=picture, PEER_MODEL=str(model))
            rates = {}
            for workers in range(1, os.cpu_count() + 2):
                with start(workers) as url:
                    rates[workers] = [wrk(url, folder, 32, 2)["rate"] for _ in range(2)][-1]
            best = max(rates, key=rates.get)
            urls[f"{name}, {best} workers"] = running.enter_context(start(best))
            urls[f"{name}, our normaliser"] = running.enter_context(
                start(best, PEER_NORMALISER="1")
            )
        for url in urls.values():
            wrk(url, folder, 32, 2)
        busy = alternate({n: partial(wrk, u, folder, 32, 4) for n, u in urls.items()}, rounds)
        lone = {n: partial(wrk, u, folder, 1, 2) for n, u in urls.items()}
        lone = alternate(lone | {"explain": partial(lone["Inkwise"], "explain")}, rounds)

    def column(results: dict[str, list[dict]], key: str) -> dict[str, list[float]]:
        return {name: [run[key] for run in runs] for name, runs in results.items()}

    medians = column(lone, "median")
    explain = {"explain": medians.pop("explain"), "predict": medians["Inkwise"]}
    report("Requests a second, 32 connections", column(busy, "rate"))
    report("99th percentile there, ms", column(busy, "p99"))
    report("Median at one connection, ms", medians)
    report("explain at one connection, ms", explain)


def memory(scratch: Path, rounds: int) -> None:
    folder, count = scratch / "soak", 0
    write_drawings(folder, FILES)
    print("\nResident memory of the largest worker")
    with serving(**DEFAULTS) as (url, process):
        parent = psutil.Process(process.pid)
        while count < 200_000:
            count += wrk(url, folder, 32, 15 if count else 2)["count"]
            largest = max(p.memory_info().rss for p in [parent, *parent.children()])
            print(f"  after {count:>7,} requests: {largest / 1e6:.0f} MB", flush=True)


def start(scratch: Path, rounds: int) -> None:
    def until_ready() -> float:
        began = time.perf_counter()
        with serving(**DEFAULTS):
            return time.perf_counter() - began

    until_ready()
    importing = seconds(command(sys.executable, "-c", "import jax, flax.nnx"))
    contenders = {"Second start to ready": until_ready, "import jax, flax.nnx": importing}
    contenders["inkwise --help"] = seconds(command(INKWISE, "--help"))
    report("Start, s", alternate(contenders, rounds))
