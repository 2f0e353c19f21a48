"""The service under stress: overload, mixed callers, and many huge photos at once."""

import asyncio
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import httpx
import numpy as np
import orjson
import psutil

from benchmarks.harness import encoded, write_drawings
from benchmarks.serving import DEFAULTS
from inkwise.model import Recognizer
from tests.support import serving

MODELS = ("cnn", "mlp", "rnn", "ensemble")
MIXED_REQUESTS = 100_000


def resident(process: psutil.Process) -> int:
    return sum(p.memory_info().rss for p in [process, *process.children()])


async def _callers(url: str, jobs: list[tuple[str, bytes]], count: int) -> list[tuple[int, bytes]]:
    """Each job's status and body, from `count` connections. httpx would be the bottleneck."""
    replies, waiting = [(0, b"")] * len(jobs), iter(enumerate(jobs))

    async def caller() -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", httpx.URL(url).port)
        for place, (model, body) in waiting:
            head = f"POST /api/v1/predict?model={model} HTTP/1.1\r\nHost: localhost\r\n"
            writer.write(f"{head}Content-Length: {len(body)}\r\n\r\n".encode() + body)
            reply = await reader.readuntil(b"\r\n\r\n")
            length = int(reply.partition(b"content-length: ")[2].split()[0])
            replies[place] = (int(reply[9:12]), await reader.readexactly(length))
        writer.close()

    await asyncio.gather(*(caller() for _ in range(count)))
    return replies


def mixed(scratch: Path, rounds: int) -> None:
    files = [file.read_bytes() for file in write_drawings(scratch / "mixed", 1000)]
    recognizers = {model: Recognizer(model) for model in MODELS}
    alone = {(m, file): r.predict(file) for m, r in recognizers.items() for file in files}
    choices = list(alone)
    jobs = [
        choices[n] for n in np.random.default_rng(0).integers(len(choices), size=MIXED_REQUESTS)
    ]
    with serving(**DEFAULTS) as (url, _):
        replies = asyncio.run(_callers(url, jobs, 64))
    differing = 0
    for job, (_, body) in zip(jobs, replies, strict=True):
        got, expected = orjson.loads(body), alone[job]
        is_close = np.allclose(got["probabilities"], expected.probabilities, rtol=1e-3, atol=2e-8)
        differing += not (is_close and got["model"] == expected.model)
    print(
        f"\n{differing} of {len(jobs):,} concurrent answers differ from those computed one by one"
    )


def overload(scratch: Path, rounds: int) -> None:
    noise = np.random.default_rng(0).normal(200, 4, (6000, 8000, 1)).astype(np.uint8)
    photo = encoded(noise.repeat(3, axis=2), "JPEG", quality=92)
    small = write_drawings(scratch / "one", 1)[0].read_bytes()
    loads = {
        f"30 photos of 48 megapixels ({len(photo) / 1e6:.0f} MB) at once": (
            [("cnn", photo)] * 30,
            30,
        ),
        "5,120 connections, ten times what two workers admit": (
            [("ensemble", small)] * 40_000,
            5_120,
        ),
    }
    for title, (jobs, connections) in loads.items():
        with serving(**DEFAULTS) as (url, process), ThreadPoolExecutor(1) as thread:
            running = thread.submit(asyncio.run, _callers(url, jobs, connections))
            peak, slowest = 0, 0.0
            with httpx.Client(base_url=url, timeout=30) as client:
                while not running.done():
                    peak = max(peak, resident(psutil.Process(process.pid)))
                    slowest = max(slowest, client.get("/healthz").elapsed.total_seconds())
                    time.sleep(0.02)
                after = client.post("/api/v1/predict", content=small).status_code
            statuses = dict(Counter(status for status, _ in running.result()))
            print(f"\n{title}: {statuses}, then {after}")
            print(f"  peak memory {peak / 1e6:.0f} MB, slowest health check {slowest:.2f} s")
