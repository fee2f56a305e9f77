PYTHON ?= python3
VERSION := $(shell sed -n 's/^appVersion: //p' charts/boss-operator/Chart.yaml)
# What `make images` puts before and after boss-operator and boss-trainer, as in REGISTRY/NAME:TAG.
REGISTRY ?=
TAG ?= $(VERSION)
# What the images are built for. The chart's `architecture` has the same default: amd64 for a
# registry, and otherwise this machine's, for a cluster that runs on it.
ARCHITECTURE ?= $(if $(filter-out localhost localhost:% localhost/%,$(REGISTRY)),amd64)
DOCKER_BUILD := docker build $(ARCHITECTURE:%=--platform=linux/%)

BIN := .venv/bin
PIP := $(BIN)/python -m pip install -c constraints.txt
INSTALL := $(PIP) --quiet
BOTH_CORES := --numprocesses=2 --dist=worksteal

.PHONY: quickstart unit test lint docs e2e gpu-check images image-cuda12 release crds schemas

quickstart: .venv/installed
	$(BIN)/boss run examples/digits.yaml

unit: .venv/installed-dev
	$(BIN)/pytest $(BOTH_CORES) -m "not server"

test: .venv/installed-dev
	$(BIN)/python -m tests.testbed.tools
	$(BIN)/pytest $(BOTH_CORES) --durations=20
	$(BIN)/pytest --pretend-gpu

lint: .venv/installed-dev docs
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports
	$(BIN)/python -m tests.testbed.tools lint
	.tools/lint/bin/actionlint -shellcheck=.tools/lint/bin/shellcheck
	.tools/lint/bin/shellcheck .ci/run charts/boss-operator/scripts/*.sh

docs: .venv/installed-dev
	NO_MKDOCS_2_WARNING=1 $(BIN)/python -m mkdocs build --strict

e2e: .venv/installed-dev
	$(BIN)/pytest tests/e2e --durations=8

# Installs nothing. It runs with the PYTHON that you name, or else with .venv's if there is one.
gpu-check:
	$(or $(if $(filter file,$(origin PYTHON)),$(wildcard $(BIN)/python)),$(PYTHON)) \
		-m benchmarks.gpu_check $(ARGS)

images:
	$(DOCKER_BUILD) -f images/operator.Dockerfile -t $(REGISTRY:%=%/)boss-operator:$(TAG) .
	$(DOCKER_BUILD) -f images/trainer.Dockerfile -t $(REGISTRY:%=%/)boss-trainer:$(TAG) .

image-cuda12:
	$(if $(TORCH_INDEX),,$(error Set TORCH_INDEX to PyTorch's index for CUDA 12.6: see docs/guides/gpus.md))
	$(DOCKER_BUILD) -f images/trainer.Dockerfile -t $(REGISTRY:%=%/)boss-trainer:$(TAG)-cuda12 \
		--build-arg TORCH_INDEX=$(TORCH_INDEX) --build-arg EXPECTED_CUDA=12 .

# Needs no PyTorch in .venv. BUILD_FLAGS go to `buildah build`.
release:
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) filelock hatchling py-rattler ruamel.yaml
	$(BIN)/python -m tests.testbed.tools release
	PATH="$(CURDIR)/.tools/release/bin:$$PATH" \
		$(BIN)/python -m tools.release --registry=$(REGISTRY) \
		$(ARCHITECTURE:%=--architecture=%) -- $(BUILD_FLAGS)

crds: .venv/installed
	$(BIN)/python -m boss_core.generate.crds crds charts/boss-operator/files

schemas: .venv/installed
	$(BIN)/python -m boss_core.generate.schemas schemas

.venv/installed: pyproject.toml light/pyproject.toml constraints.txt
	test -x $(BIN)/python || $(PYTHON) -m venv .venv
	$(INSTALL) "pip>=25.1"
	$(BIN)/python -m pip uninstall --quiet --quiet --yes boss-operator
	@echo "Installing into .venv. PyTorch is several gigabytes, so this takes a few minutes."
	BOSS_LIGHT_SPECIFIER="==$(VERSION)" $(PIP) -e light -e .
	touch $@

.venv/installed-dev: .venv/installed
	$(INSTALL) --group dev
	touch $@
