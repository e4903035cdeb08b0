PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint space

demo: .venv/.core
	$(BIN)/tellword demo

test: .venv/.all
	$(BIN)/pytest

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

space: .venv/.all
	$(BIN)/python tools/build_english.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.all: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[neural,train,dask,languages,hub,dev]"
	touch $@
