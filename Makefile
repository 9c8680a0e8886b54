PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test lint benchmark

demo: .venv/.product
	$(BIN)/gridhealth demo

# By default the files with the fewest tests run last, which leaves one core alone with the long test of the UI.
test: .venv/.tools
	$(BIN)/pytest --numprocesses 2 --dist loadfile --no-loadscope-reorder

lint: .venv/.tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

benchmark: .venv/.peers
	home=$$(mktemp -d) && $(BIN)/python -m benchmarks.demo $$home && \
		$(BIN)/python -m benchmarks.operations $$home night ui && rm -r $$home
	for name in pipeline spreading files report networks $(addprefix families.,transformer bushing bushing_scale arrester \
			$(if $(GRIDHEALTH_TEST_DATA),vmd top_oil insulator)); do \
		$(BIN)/python -m benchmarks.$$name || exit; \
	done

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable .
	touch $@

.venv/.tools: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --editable ".[dev]"
	touch $@ .venv/.product

.venv/.peers: .venv/.tools
	$(BIN)/pip install --quiet --editable ".[peers]"
	touch $@
