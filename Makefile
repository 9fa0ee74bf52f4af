PYTHON ?= python3
WORKERS ?= 4
IMAGE ?= onelane:dev
BIN := .venv/bin
VENV := .venv/.installed
# The tests start Python hundreds of times, and pip leaves it to them to compile the few modules that they use.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: help test test-slow simulate chaos bench lint generate demo cluster cluster-down lock image clean

help: ## List these targets
	@awk -F ':.*## ' '/^[a-z-]+:.*## / {printf "  make %-14s %s\n", $$1, $$2}' Makefile

test: $(VENV) ## Run the tests; ARGS goes to pytest
	$(BIN)/python -m hack.cluster install
	$(BIN)/pytest -n $(WORKERS) --dist worksteal -m 'not slow' $(ARGS)

test-slow: $(VENV) ## Run the tests that would make CI too long
	$(BIN)/pytest -n 2 -m slow $(ARGS)

simulate: $(VENV) ## Check the promise in 100,000 simulated schedules
	@$(BIN)/python -m tests.simulation $(ARGS)

chaos: $(VENV) ## Check the promise on a real cluster, under random faults
	@$(BIN)/python -m tests.chaos $(ARGS)

bench: $(VENV) ## Measure speed and memory beside their baselines
	@$(BIN)/python -m hack.benchmarks $(ARGS)

lint: $(VENV) ## Check style, types and layers
	$(BIN)/ruff check
	$(BIN)/ruff format --check
	$(BIN)/mypy
	$(BIN)/lint-imports

generate: $(VENV) ## Rewrite the CRDs and every other generated file
	$(BIN)/python -m hack.codegen

demo: $(VENV) ## Show concurrency groups at work on a throwaway cluster
	@$(BIN)/python -m hack.demo

cluster: $(VENV) ## Start a local cluster and leave it running
	@$(BIN)/python -m hack.cluster up $(ARGS)

cluster-down: $(VENV) ## Stop that cluster
	@$(BIN)/python -m hack.cluster down

image: $(VENV) ## Build the operator's image, named IMAGE
	@$(BIN)/python -m hack.cluster image $(IMAGE)

lock: ## Rewrite constraints.txt with the newest versions that pyproject.toml allows
	$(PYTHON) -m venv --clear .tools/lock
	.tools/lock/bin/pip install --quiet --no-compile --editable '.[dev]' hatchling
	{ echo '# Written by `make lock`.'; .tools/lock/bin/pip freeze --exclude-editable; } >.tools/lock/constraints.txt
	mv .tools/lock/constraints.txt constraints.txt
	rm -rf .tools/lock

clean: ## Stop the cluster and remove all that make has installed or built
	if [ -L .tools/cluster ]; then $(MAKE) cluster-down; fi
	rm -rf .venv .tools dist .hypothesis .import_linter_cache .mypy_cache .pytest_cache .ruff_cache

$(VENV): pyproject.toml constraints.txt
	@$(PYTHON) -c 'import sys; sys.exit(sys.version_info < (3, 11) and "Onelane needs Python 3.11 or later: set PYTHON")'
	test -x $(BIN)/pip || $(PYTHON) -m venv .venv
	$(BIN)/pip install --quiet --no-compile --constraint constraints.txt --editable '.[dev]'
	@touch $@
