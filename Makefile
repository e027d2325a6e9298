PYTHON ?= python3
BIN := .venv/bin
PYTEST := $(BIN)/pytest -q --numprocesses auto --maxprocesses 4 --dist worksteal

.PHONY: demo test test-all lint format golden bench

demo: .venv/.run
	$(BIN)/pegasus run example:paper

test: .venv/.dev
	$(PYTEST) -m 'not slow'

test-all: test
	$(PYTEST) -m slow

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/.dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

golden: .venv/.dev
	$(BIN)/pytest -q -k golden_playthrough --update-golden

bench: .venv/.dev
	$(BIN)/python benchmarks/bench.py $(ONLY)

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.run: setup.cfg pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable .
	touch $@

.venv/.dev: setup.cfg pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable '.[dev]'
	touch $@ .venv/.run
