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

bench: .venv/installed-test virtual-screen
	$(if $(DISPLAY),,xvfb-run --auto-servernum --server-args="-screen 0 1280x720x24") $(BIN)/python -m benchmarks

pictures: .venv/installed opengl
	$(BIN)/sandbox record ten-ball-ring -o docs/ring.png --duration 9.33 --show plots
	$(BIN)/sandbox record rod-pendulum -o docs/forces.png --duration 4.6 --show plots,forces
	$(BIN)/sandbox compare integrator-race --plot docs/comparison.png

.venv/installed: pyproject.toml
	$(PYTHON) -m venv .venv
	$(BIN)/pip install --editable .
	touch $@

.venv/installed-test: .venv/installed
	$(BIN)/pip install --editable '.[test]'
	touch $@

# Installs those of the named Debian packages that are missing. Elsewhere, install their equivalents by hand.
SUDO := $(if $(filter 0,$(shell id -u)),,sudo)
need = if command -v apt-get >/dev/null && ! dpkg -s $(1) >/dev/null 2>&1; then \
	$(SUDO) apt-get update && $(SUDO) apt-get install --yes $(1); fi

opengl:
	@$(call need,libegl1 libgl1 libgl1-mesa-dri)

virtual-screen: opengl
	@$(call need,xvfb xauth xdotool)
