PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test differential lint site

demo: .venv/installed
	$(BIN)/boundcalc referee examples/referee/paper.tex; test $$? = 1  # It holds one slip.
	@echo
	$(BIN)/boundcalc solve thm12 --for m --family threshold d=10 l=6 k=3 n=21 eps=0.1 delta=0.05

test: .venv/installed-dev
	$(BIN)/python -m pytest -n auto --maxprocesses 4 --dist worksteal

COUNT ?= 100000
SEED ?= 0
JOBS ?= 2
differential: .venv/installed-dev
	PYTHONPATH=tests $(BIN)/python -m differential --count $(COUNT) --seed $(SEED) --jobs $(JOBS)

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict

site: .venv/installed-dev
	$(BIN)/sphinx-build --quiet --fail-on-warning --conf-dir docs . build/site
	@echo "Open build/site/README.html"

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable ".[dev]"
	touch $@ .venv/installed
