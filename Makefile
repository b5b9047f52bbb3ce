PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench pictures opengl virtual-screen

run: .venv/installed opengl
	$(BIN)/sandbox play ten-ball-ring --or-record ten-ball-ring.mp4

test: .venv/installed-test virtual-screen
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --maxprocesses 4

bench: .venv/installed-bench virtual-screen
	$(if $(DISPLAY),,xvfb-run --auto-servernum --server-args="-screen 0 1600x900x24") $(BIN)/python -m benchmarks

pictures: .venv/installed opengl
	$(BIN)/python docs/make_pictures.py

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/pip install --editable '.[test]'
	touch $@

.venv/installed-bench: .venv/installed
	$(BIN)/pip install --only-binary heyoka --editable '.[bench]'
	touch $@

# Installs those of the named Debian packages that are missing. Elsewhere, install their equivalents by hand.
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
need = if command -v apt-get >/dev/null && ! dpkg -s $(1) >/dev/null 2>&1; then \
	$(SUDO) apt-get update && $(SUDO) apt-get install --yes $(1); fi

opengl:
	@$(call need,libegl1 libgl1 libgl1-mesa-dri)

virtual-screen: opengl
	@$(call need,xvfb xauth xdotool)
