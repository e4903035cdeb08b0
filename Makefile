PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test test-long lint lowest benchmarks reference space

demo: .venv/.core
	$(BIN)/tellword demo

# These run whole jobs from end to end, and take about as long as all other tests together.
LONG_TESTS := tests/test_real_data.py tests/test_docs.py tests/commands/test_every_option.py \
	tests/commands/test_validate.py tests/base/test_workers.py tests/cues/test_travelling.py \
	tests/tables/test_distributed.py
PYTEST := OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist loadfile

test: .venv/.all
	$(PYTEST) $(LONG_TESTS:%=--ignore=%)

test-long: .venv/.all
	$(PYTEST) $(LONG_TESTS)

lint: .venv/.all
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

# The tests of the core, with its oldest dependencies. Those that need an extra are left out.
NEEDS_EXTRAS := tests/encoders tests/causal/test_neural.py tests/concepts/test_training.py \
	tests/concepts/test_judging.py tests/base/test_workers.py tests/views tests/test_real_data.py \
	tests/auditing/test_judge.py tests/commands/test_challenge_models.py \
	tests/commands/test_every_option.py tests/tables/test_distributed.py tests/tiny_models.py

lowest:
	$(PYTHON) -m venv --clear build/lowest
	$(PYTHON) tools/lowest.py > build/lowest/pins.txt
	build/lowest/bin/pip install --quiet -c build/lowest/pins.txt --editable ".[stats,train]" \
		pytest pytest-xdist hypothesis pandas pyarrow statsmodels doubleml datasets icu4py
	OMP_NUM_THREADS=1 build/lowest/bin/pytest --numprocesses 2 --dist loadfile \
		tests $(NEEDS_EXTRAS:%=--ignore=%)

benchmarks: .venv/.all
	$(BIN)/python benchmarks/quick.py $(DATA)

reference: .venv/.all
	$(BIN)/python tools/reference.py

space: .venv/.all
	$(BIN)/python tools/build_english.py

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/.core: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/.all: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[neural,train,dask,languages,hub,stats,dev]"
	touch $@
