"""`make bench`: Inkwise and its peers, side by side. Run it on an idle machine."""

import argparse
import tempfile
from importlib import import_module
from pathlib import Path

PARTS = {
    "throughput": "serving",
    "start": "serving",
    "memory": "serving",
    "mixed": "stress",
    "overload": "stress",
    "many_files": "bulk",
    "photo": "bulk",
    "reading": "bulk",
    "quick": "training",
    "steps": "training",
    "gpu": "training",
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"of {', '.join(PARTS)}; all but gpu by default")
    parser.add_argument("--rounds", type=int, default=5)
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    for part in options.parts or [part for part in PARTS if part != "gpu"]:
        with tempfile.TemporaryDirectory() as scratch:
            getattr(import_module(f"benchmarks.{PARTS[part]}"), part)(Path(scratch), options.rounds)
