"""`make bench`: Inkwise and its peers, side by side. Run it on an idle machine."""

import argparse
import os
import subprocess
import sys
import tempfile
from importlib import import_module
from pathlib import Path

PARTS = {
    "throughput": "serving",
    "litserve": "serving",
    "start": "serving",
    "memory": "serving",
    "mixed": "stress",
    "overload": "stress",
    "many_files": "bulk",
    "photo": "bulk",
    "reading": "bulk",
    "folder": "bulk",
    "quick": "training",
    "steps": "training",
    "gpu": "training",
}

if __name__ == "__main__":
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # The peers import ONNX Runtime themselves.
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all but gpu by default")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    parts = options.parts or [part for part in PARTS if part != "gpu"]
    if len(parts) > 1:  # a process each, so that one's threads and heap do not slow the next
        for part in parts:
            words = ["-m", "benchmarks", part, "--rounds", str(options.rounds)]
            subprocess.run([sys.executable, *words], check=True)
    else:
        measure = getattr(import_module(f"benchmarks.{PARTS[parts[0]]}"), parts[0])
        with tempfile.TemporaryDirectory() as scratch:
            measure(Path(scratch), options.rounds)
