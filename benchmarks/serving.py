"""The service under load, beside its peers."""

import json
import os
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any

import httpx
import psutil

from benchmarks.harness import alternate, command, report, seconds, write_drawings
from tests.support import INKWISE, free_port, serving

FILES = 1_000
SCRIPT = Path(__file__).with_name("load.lua")
DEFAULTS = {"INKWISE_WORKERS": ""}

Server = tuple[str, Any]  # its address and its process


def wrk(url: str, folder: Path, connections: int, duration: int, route: str = "predict") -> dict:
    words = ["wrk", "-t1", f"-c{connections}", f"-d{duration}s", "--timeout", "20s", "-s", SCRIPT]
    output = subprocess.check_output([*words, f"{url}/api/v1/{route}", "--", folder, str(FILES)])
    result = json.loads(output.splitlines()[-1])
    if result["failed"]:
        raise RuntimeError(f"{result['failed']} requests to {url} failed")
    return result


@contextmanager
def peer(module: str, workers: int, picture: Path, **variables: str) -> Iterator[Server]:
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
        yield url, process
    finally:
        for own in [*process.children(recursive=True), process]:
            with suppress(psutil.NoSuchProcess):
                own.kill()


def signal_all(process: Any, number: int) -> None:
    """Workers wake before their supervisor and stop after it, so that it never finds one silent."""
    parent = psutil.Process(process.pid)
    family = [parent, *parent.children(recursive=True)]
    for own in reversed(family) if number == signal.SIGCONT else family:
        own.send_signal(number)


def throughput(scratch: Path, rounds: int) -> None:
    _beside("FastAPI + ONNX Runtime", "fastapi_onnx", scratch, rounds)


def litserve(scratch: Path, rounds: int) -> None:
    _beside("LitServe, batching", "litserve_batching", scratch, rounds)


def _beside(rival: str, module: str, scratch: Path, rounds: int) -> None:
    folder, model = scratch / "load", scratch / "cnn.onnx"
    picture = write_drawings(folder, FILES)[0]
    command(INKWISE, "export", "cnn", "--out", model)()
    with ExitStack() as running:
        servers: dict[str, Server] = {}

        def add(name: str, starting: Any) -> None:
            servers[name] = url, process = running.enter_context(starting)
            running.callback(signal_all, process, signal.SIGCONT)
            wrk(url, folder, 32, 2)
            signal_all(process, signal.SIGSTOP)

        def turn(name: str, *load: Any) -> dict:
            """The others are stopped: some poll while idle, and would take a share of the cores."""
            url, process = servers[name]
            signal_all(process, signal.SIGCONT)
            wrk(url, folder, 32, 1)
            result = wrk(url, folder, *load)
            signal_all(process, signal.SIGSTOP)
            return result

        add("Inkwise", serving(**DEFAULTS))
        start = partial(peer, module, picture=picture, PEER_MODEL=str(model))
        rates = {}
        for workers in range(1, os.cpu_count() + 2):
            with start(workers) as (url, _):
                rates[workers] = [wrk(url, folder, 32, 2)["rate"] for _ in range(2)][-1]
        best = max(rates, key=rates.get)
        add(f"{rival}, {best} workers", start(best))
        add(f"{rival}, our normaliser", start(best, PEER_NORMALISER="1"))
        busy = alternate({name: partial(turn, name, 32, 4) for name in servers}, rounds)
        lone = {name: partial(turn, name, 1, 2) for name in servers}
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

    (picture,) = write_drawings(scratch / "one", 1)
    contenders = {
        "A server, to ready": until_ready,
        "inkwise predict, one file": seconds(command(INKWISE, "predict", picture)),
        "inkwise read, one file": seconds(command(INKWISE, "read", picture)),
        "inkwise --help": seconds(command(INKWISE, "--help")),
    }
    alternate(contenders, 1)
    report("Start, s", alternate(contenders, rounds))
