PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/python -m pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint bench

demo: .venv/train-installed
	$(BIN)/python examples/demo.py

# Compiled code checks no indices, so the tests compile their own copy that does.
test: .venv/dev-installed
	NUMBA_BOUNDSCHECK=1 NUMBA_CACHE_DIR=.venv/checked-kernels $(BIN)/pytest -q -n 2 --dist loadfile

lint: .venv/dev-installed
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# INSTANCES is a folder of suites with a bounds.csv. Without it, Taillard's are used.
bench: .venv/dev-installed
	$(BIN)/python benchmarks/anytime.py $(INSTANCES)

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/%-installed: pyproject.toml constraints.txt | $(BIN)/python
	$(INSTALL) ".[$*]"
	touch $@
