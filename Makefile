PYTHON ?= python3
VENV ?= .venv
BIN = $(VENV)/bin

.PHONY: demo test lint docs

demo: $(VENV)/package
	$(BIN)/python example_project/demo.py demo-output

test: $(VENV)/tools
	@# Hundreds of processes import the package, and many tests wait for a server.
	$(BIN)/python -m compileall -q scrapy_biu tests
	$(BIN)/python -m pytest -n 4 --dist worksteal

lint: $(VENV)/tools
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

docs: $(VENV)/sphinx
	$(BIN)/python -m sphinx --fail-on-warning --fresh-env --quiet docs docs/_build

$(VENV)/package: setup.cfg
	$(PYTHON) -m venv $(VENV)
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

$(VENV)/sphinx: $(VENV)/package
	$(BIN)/python -m pip install --quiet --editable '.[docs]'
	touch $@

$(VENV)/tools: $(VENV)/package
	$(BIN)/python -m pip install --quiet --editable '.[test,lint]'
	touch $@
