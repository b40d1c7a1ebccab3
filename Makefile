PYTHON ?= python3
BIN := .venv/bin

.PHONY: demo test integration lint

demo: .venv/installed
	$(BIN)/python -m segtune dataset=sim_planar segmenter=ub

test: .venv/installed-dev
	$(BIN)/pytest -n auto --dist worksteal -m "not integration"

# Needs Chromium and PostgreSQL; a test whose program is missing is skipped, except in CI.
integration: .venv/installed-dev
	$(BIN)/pytest -m integration

lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet --editable '.[dev]'
	touch $@ .venv/installed
