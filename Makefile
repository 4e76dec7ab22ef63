PYTHON ?= python3
BIN := .venv/bin
# Where `make bench` finds the labelled conversations; see docs/benchmarks.md.
DATA ?= ../shared/eval

.PHONY: demo test test-clients test-install lint bench model

demo: .venv/ready
	$(BIN)/harkback demo

test: model
	$(BIN)/pytest -n 2 --dist loadfile -m "not slow" $(ARGS)

test-clients: model
	scripts/install-clients
	$(BIN)/pytest -m clients $(ARGS)

test-install: model
	$(BIN)/pytest tests/test_installation.py $(ARGS)

lint: .venv/ready
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

bench: model
	$(BIN)/python -m benchmarks recall --data $(DATA) $(ARGS)

model: .venv/ready
	$(BIN)/python -c 'from harkback.config import DEFAULT_MODEL as name; from harkback.recall.encoder import fetch_model; fetch_model(name)'

.venv/ready: pyproject.toml constraints.txt
	$(PYTHON) -m venv .venv
	$(BIN)/python -m pip install --quiet --constraint constraints.txt --editable '.[dev]'
	touch $@
