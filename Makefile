PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test bench pictures system-packages

run: .venv/installed
	$(BIN)/sandbox play ten-ball-ring --or-record ten-ball-ring.mp4

test: .venv/installed-test system-packages
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/pytest -n auto --maxprocesses 4

bench: .venv/installed-test system-packages
	$(if $(DISPLAY),,xvfb-run --auto-servernum --server-args="-screen 0 1280x720x24") $(BIN)/python -m benchmarks

pictures: .venv/installed
	$(BIN)/sandbox record ten-ball-ring -o docs/ring.png --duration 9.33 --show plots
	$(BIN)/sandbox compare integrator-race --plot docs/comparison.png

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/pip install --editable '.[test]'
	touch $@

# Software OpenGL, a virtual screen and a virtual mouse. Elsewhere than Debian, install their equivalents.
PACKAGES := libegl1 libgl1 libgl1-mesa-dri xvfb xauth xdotool
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
system-packages:
	@if command -v apt-get >/dev/null && ! dpkg -s $(PACKAGES) >/dev/null 2>&1; then \
		$(SUDO) apt-get update && $(SUDO) apt-get install --yes $(PACKAGES); \
	fi
