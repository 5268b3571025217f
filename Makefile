PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test differential lint

demo: .venv/installed
	$(BIN)/boundcalc solve thm8 --for n,m d=10 l=6 k=3 B=5 eps=0.1 delta=0.05
	@echo
	$(BIN)/boundcalc solve thm12 --for m --family threshold d=10 l=6 k=3 n=21 eps=0.1 delta=0.05

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

COUNT ?= 100000
SEED ?= 0
JOBS ?= 2
differential: .venv/installed-dev
	$(BIN)/python -m tests.differential --count $(COUNT) --seed $(SEED) --jobs $(JOBS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
