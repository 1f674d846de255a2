PYTHON ?= python3
VENV ?= .venv
ARGS ?= --set 17hint
BIN = $(VENV)/bin
INSTALL = $(BIN)/python -m pip install --quiet --disable-pip-version-check -c pins.txt

.PHONY: run test lint

run: $(VENV)/run.ready
	$(BIN)/compare run $(ARGS)

# The tests start thousands of processes, and none should have to compile our modules again.
test: $(VENV)/test.ready
	$(BIN)/python -m compileall -q compare solvers
	$(BIN)/pytest -n 2 --dist loadscope

lint: $(VENV)/dev.ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	@$(PYTHON) -c 'import sys; sys.exit(not (3, 11) <= sys.version_info < (3, 15) and "Python 3.11 to 3.14 is needed: make PYTHON=python3.11")'
	$(PYTHON) -m venv $(VENV) || { rm -rf $(VENV); false; }

$(VENV)/run.ready: pyproject.toml pins.txt | $(BIN)/python
	$(INSTALL) -e .
	@touch $@

$(VENV)/%.ready: pyproject.toml pins.txt | $(BIN)/python
	$(INSTALL) -e '.[$*]'
	@touch $@ $(VENV)/test.ready $(VENV)/run.ready
