PYTHON ?= python3
BIN := .venv/bin

.PHONY: install run test quick lint reference

install: .venv/.installed

.venv/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --constraint constraints.txt --editable '.[cluster,dev]'
	touch $@

run: install
	$(BIN)/armor run

# One worker more than two cores can keep busy, since many tests wait for a server or a time-out.
test: install
	$(BIN)/pytest --numprocesses 3 --dist loadfile --no-loadscope-reorder

# Files that hold only slow tests are not even imported, since their libraries take seconds.
SLOW_FILES = $(shell grep -rl --include='test_*.py' '^pytestmark = .*mark.slow' tests)

quick: install
	@$(BIN)/pytest --numprocesses 2 -m "not slow and not realdata" $(addprefix --ignore=,$(SLOW_FILES))

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

reference: install
	$(BIN)/python docs/reference.py
