PYTHON ?= python3
BIN := .venv/bin
EXTRAS := onnx$(if $(GPU),$(shell echo ,)gpu)
INSTALLED := .venv/installed$(if $(GPU),-gpu)
PIP := $(BIN)/python -m pip install --quiet --constraint constraints.txt
# The public handwriting sets that docs/model-card.md lists: mnist/, train/ and measure/.
DATA ?= ../shared/data

.PHONY: run install test lint accuracy bench models

run: install
	$(BIN)/inkwise serve $(ARGS)

install: $(INSTALLED)

$(INSTALLED): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Inkwise needs Python 3.11+")'
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(PIP) 'pip>=25.1'
	$(PIP) --editable '.[$(EXTRAS)]' --group test
	touch $@

test: install
	$(BIN)/pytest $(ARGS)

lint: install
	$(PIP) --group lint
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	PYTHONPATH=typings $(BIN)/lint-imports

accuracy: install
	$(BIN)/python -m benchmarks.accuracy $(DATA) $(ARGS)

bench: install
	$(PIP) --group bench
	$(BIN)/python -m benchmarks $(ARGS)

models: install
	training/shipped.sh $(DATA) models
