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
	$(BIN)/pip install --quiet --editable '.[places,web]'
	touch $@

# uv takes a fraction of pip's time, and leaves each module to be compiled when it is first imported.
.venv/dev: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet uv
	$(BIN)/uv pip install --quiet --python $(BIN)/python --editable '.[dev]'
	touch .venv/base $@
