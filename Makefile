PYTHON ?= python3
BIN := .venv/bin
INSTALL := $(BIN)/pip install --quiet --constraint constraints.txt --editable

.PHONY: demo test lint benchmark constraints

demo: .venv/.product
	$(BIN)/gridhealth demo

# Without the last option the UI's long tests would not start first, and would leave one core alone at the end.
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
	for name in pipeline spreading files sources report networks $(addprefix families.,transformer bushing arrester \
			$(if $(GRIDHEALTH_TEST_DATA),vmd top_oil insulator)); do \
		$(BIN)/python -m benchmarks.$$name || exit; \
	done
	$(BIN)/python -m benchmarks.nights reference

# Torch's build (+cpu) and its CUDA libraries are left out: the machine chooses the one, and torch pins the others.
constraints:
	$(PYTHON) -m venv --clear .venv
	$(BIN)/pip install --quiet --editable ".[dev]"
	echo '# The tested versions, which `make` installs. `make constraints` writes this file.' > constraints.txt
	$(BIN)/pip list --format freeze --exclude-editable | grep -Ev '^(pip==|triton==|nvidia[-_]|cuda[-_])' | \
		sed 's/+.*//' >> constraints.txt

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.product: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) .
	touch $@

.venv/.tools: pyproject.toml constraints.txt | $(BIN)/pip
	$(INSTALL) ".[dev]"
	touch $@ .venv/.product

.venv/.peers: .venv/.tools
	$(INSTALL) ".[peers]"
	touch $@
