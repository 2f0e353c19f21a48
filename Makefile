# ONNX Runtime has no wheel for a later Python, where the networks run more slowly.
PYTHON ?= $(or $(shell command -v python$(shell cat .python-version)),python3)
BIN := .venv/bin
PIP := $(BIN)/python -m pip install --quiet --disable-pip-version-check --constraint constraints.txt
define NO_WHEELS
Unless the network failed, a library has no wheel for this machine. Inkwise installs on Linux
and on ARM Macs from macOS 14, with Python 3.14. Python 3.15 needs macOS 15 or glibc 2.39.
To try another Python, delete .venv and add PYTHON=python3.14.
`docker compose up` works anywhere.
endef
export NO_WHEELS
# This file records that the package is installed, with JAX's CUDA build if GPU=1.
SERVING := .venv/serving$(if $(GPU),-gpu)
# The public handwriting sets that docs/model-card.md lists.
DATA ?= ../shared/data

.PHONY: run install test lint gpu-check accuracy bench models

run: $(SERVING)
	@$(BIN)/inkwise serve $(ARGS)

$(SERVING): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 14) and "Inkwise needs Python 3.14 or later: add PYTHON=python3.14, or run `docker compose up`.")'
	@$(PYTHON) -c 'import platform as p, sys; sys.exit((p.system(), p.machine()) == ("Darwin", "x86_64") and "JAX has no build for Intel Macs, or for an Intel Python on an ARM Mac. Run `docker compose up`.")'
	@echo "Installing Inkwise into .venv. This takes a minute or two, once."
	@test -x $(BIN)/python || $(PYTHON) -m venv .venv
	@$(PIP) --only-binary :all: --editable '.$(if $(GPU),[gpu])' || { echo "$$NO_WHEELS" >&2; false; }
	@touch $@

# This adds what the tests need.
install: .venv/installed

.venv/installed: $(SERVING)
	@$(PIP) --group test
	@touch $@

test: install
	$(BIN)/pytest --numprocesses 2 --dist loadfile $(ARGS)

lint: install
	@$(PIP) --group lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=typings $(BIN)/lint-imports

# This needs no GPU. It puts XLA's CUDA compiler where nothing else finds it.
gpu-check: install
	@$(PIP) --target .venv/cuda --upgrade nvidia-cuda-nvcc-cu12 nvidia-cuda-runtime-cu12 \
		jax-cuda12-plugin==$$($(BIN)/python -c 'import jaxlib; print(jaxlib.__version__)')
	PYTHONPATH=.venv/cuda $(BIN)/python -m tests.gpu_compile $(ARGS)

accuracy: install
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(ARGS)

bench: install
	@$(PIP) --group bench
	$(BIN)/python -m benchmarks $(ARGS)

models: install
	training/shipped.sh $(DATA) models $(MODELS)
