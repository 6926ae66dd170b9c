PYTHON ?= python3
BIN := .venv/bin

# Or each of pytest's workers would rewrite the same modules again.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: demo test pytest lint format

demo: .venv/base
	$(BIN)/whodoes demo

test: lint pytest

pytest: .venv/dev
	$(BIN)/pytest -n auto --dist worksteal

lint: .venv/dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

format: .venv/dev
	$(BIN)/ruff check --fix-only .
	$(BIN)/ruff format .

.venv/base: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --editable .
	touch $@

# pip would compile on one core, and the libraries' own tests too. Like pip, ignore failures.
.venv/dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --editable '.[dev]'
	-$(BIN)/python -m compileall -qq -j 0 -x '/tests/' .venv/lib src
	touch .venv/base $@
