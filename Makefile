PYTHON ?= $(or $(shell command -v python$$(cat .python-version)),python3)
HEAD_MODEL ?= ICT-FaceKit
SEED ?= 0
BIN := .venv/bin

.PHONY: demo test check models

demo: .venv/run.stamp
	@$(BIN)/kiosk demo

test: .venv/dev.stamp
	$(BIN)/pytest -n auto --maxprocesses 4

check: .venv/dev.stamp
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

models: .venv/train.stamp
	$(BIN)/python -m kiosk.training --head-model "$(HEAD_MODEL)" --seed $(SEED) --into models

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/run.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --no-compile --editable .
	@touch $@

.venv/%.stamp: pyproject.toml | $(BIN)/pip
	$(BIN)/pip install --quiet --disable-pip-version-check --editable ".[$*]"
	@touch $@
