PYTHON ?= python3
VENV ?= .venv
BIN := $(abspath $(VENV))/bin
export PATH := $(BIN):$(PATH)

.PHONY: demo test test-checked fuzz lint test-install test-slurm

demo: $(VENV)/.user
	$(BIN)/snakemake --cores all --configfile workflows/config.yaml --quiet rules host
	@echo "Open results/report.html"

test: $(VENV)/.dev
	$(BIN)/pytest -n auto --dist loadgroup

test-checked: $(VENV)/.dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto --dist loadgroup

fuzz: $(VENV)/.dev
	NUMBA_BOUNDSCHECK=1 $(BIN)/pytest -n auto -m hypothesis --hypothesis-profile long

# These two install software, so `make test` leaves them out.
test-install:
	PYTHON=$(PYTHON) tests/system/install.sh

test-slurm: $(VENV)/.user
	$(BIN)/pip install --quiet --editable '.[slurm]'
	tests/system/slurm.sh

lint: $(VENV)/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/.user: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install --quiet --editable .
	touch $@

$(VENV)/.dev: $(VENV)/.user
	$(BIN)/pip install --quiet --editable '.[dev]'
	touch $@
