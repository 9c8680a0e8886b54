PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint

demo: .venv/.product
	$(BIN)/gridhealth demo

test: .venv/.tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/.product
