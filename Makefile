VERSION := $(shell cat .python-version)
version_of = $(shell "$(1)" -c "import sys; print('%d.%d' % sys.version_info[:2])" 2>/dev/null)
PYTHON ?= $(firstword $(foreach name,python$(VERSION) python3 python,$(if $(filter $(VERSION),$(call version_of,$(name))),$(name))))
BIN := .venv/bin
# OpenMMLab installs two builds of OpenCV over each other, and the desktop one needs libGL.
HEADLESS := $(BIN)/python -c "import cv2" 2>/dev/null || \
	$(BIN)/pip install --force-reinstall --no-deps "opencv-python-headless<4.13"

ifneq ($(wildcard .venv/pyvenv.cfg),)
ifneq ($(call version_of,$(BIN)/python),$(VERSION))
$(error .venv was not made by Python $(VERSION). Run `rm -rf .venv`, then this command again)
endif
else ifneq ($(call version_of,$(PYTHON)),$(VERSION))
$(error mmship needs Python $(VERSION). Install it (`pyenv install $(VERSION)` or `uv python install $(VERSION)`), or name it: make PYTHON=/path/to/python$(VERSION))
endif

.PHONY: demo test lint install install-all

demo: install
	$(BIN)/mmship demo

test: .venv/.dev
	OMP_NUM_THREADS=1 $(BIN)/pytest --numprocesses 2 --dist worksteal

lint: .venv/.dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy
	$(BIN)/lint-imports

install: .venv/.base

install-all: .venv/.all

$(BIN)/pip:
	$(PYTHON) -m venv .venv

.venv/.base: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install -e .
	$(HEADLESS)
	touch $@

.venv/.dev: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install -e ".[dev]"
	$(HEADLESS)
	touch $@ .venv/.base

# MMDeploy's own requirements would replace MMEngine and downgrade protobuf.
.venv/.all: pyproject.toml setup.py | $(BIN)/pip
	$(BIN)/pip install -e ".[dev,export,baselines,dask]"
	$(BIN)/pip install --no-deps mmdeploy==1.3.1
	$(HEADLESS)
	touch $@ .venv/.dev .venv/.base
