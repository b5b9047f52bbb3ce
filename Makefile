PYTHON ?= python3
BIN := .venv/bin

.PHONY: run test lint kernels test-checked bench pictures languages opengl virtual-screen

run: .venv/installed opengl
	$(BIN)/sandbox play ten-ball-ring --or-record ten-ball-ring.mp4

# These run with every index in the kernels checked, and only so.
CHECKED := tests/kernels $(addprefix tests/verification/test_,exact_contact.py toys.py invariance.py lasting_contact.py)

test: .venv/installed-test virtual-screen
	$(MAKE) --jobs 2 --output-sync test-checked lint kernels
	$(BIN)/pytest -n auto --maxprocesses 4 --dist worksteal $(addprefix --ignore ,$(CHECKED))

lint:
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

# Once, or else every worker and every command would compile the same.
kernels:
	$(BIN)/python -m compileall -q sandbox
	$(BIN)/sandbox compare two-carts --duration 0.1 >/dev/null
	$(BIN)/sandbox run wrecking-ball --duration 1.5 --every 1 >/dev/null

test-checked:
	SANDBOX_CHECKED=1 $(BIN)/pytest $(CHECKED)

bench: .venv/installed-bench virtual-screen
	$(if $(DISPLAY),,xvfb-run --auto-servernum --server-args="-screen 0 1600x900x24") $(BIN)/python -m benchmarks

pictures: .venv/installed opengl
	$(BIN)/python docs/make_pictures.py

languages: .venv/installed
	$(BIN)/python tests/catalogues.py $(NEW)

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
