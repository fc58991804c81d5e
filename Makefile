PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint

demo: $(VENV)/package
	$(BIN)/python example_project/demo.py demo-output

test: $(VENV)/tools
	$(BIN)/python -m pytest -n auto

lint: $(VENV)/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(VENV)/package: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/tools: $(VENV)/package
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch $@
