# Lambda runs Python 3.13, and only that version can compile the layer's bytecode.
# uv finds or downloads it, but cannot see a pyenv version that is not the active one.
PYENV_ROOT ?= $(HOME)/.pyenv
LAMBDA_PYTHON ?= $(firstword $(wildcard $(PYENV_ROOT)/versions/3.13.*/bin/python3.13) 3.13)
PORT ?= 8000
ONLY ?= langchain pydantic_ai strands openai_agents

UV := .tools/uv/bin/uv
BIN := .venv/bin
VENV := .venv/.installed
NODE := node_modules/.installed
MINISTACK := .tools/ministack/.installed
FRAMEWORKS := .tools/frameworks/.installed
TRINO := .tools/trino/bin/trino-server
TEST_TOOLS := tests/tools/node_modules/.installed

.PHONY: demo own-app test test-fast test-python test-athena test-frameworks bench bench-bill bench-load bench-scale bench-statistics lint format openapi known-models reference setup venv lock

demo: $(VENV)
	$(BIN)/response-feedback demo --port $(PORT)

own-app: $(VENV)
	$(BIN)/python examples/own-app/run_locally.py --port $(PORT)

include web/web.mk

# Side by side, because the browser tests alone leave a core idle.
test:
	$(MAKE) --jobs=2 test-web test-python

# Without cached bytecode, each program that a test starts would compile its libraries again.
test-fast test-python test-frameworks: export PYTHONDONTWRITEBYTECODE :=

# Merely collecting tests/stacks would start the CDK.
test-fast: $(VENV)
	$(BIN)/pytest --numprocesses=auto --dist=worksteal -m "not slow" --ignore=tests/stacks $(ARGS)

# tests/support/tiers.py makes the groups, and puts the longest first.
test-python: setup $(MINISTACK) $(TEST_TOOLS)
	$(BIN)/pytest --numprocesses=auto --dist=loadgroup --no-loadscope-reorder $(ARGS)

# Not a part of `test`: it needs micromamba, and a large download.
test-athena: $(VENV) $(TRINO)
	$(BIN)/pytest tests/athena $(ARGS)

# Not a part of `test` either. ARGS=--save-spans writes the spans that `test` replays.
test-frameworks: $(FRAMEWORKS)
	for name in $(ONLY); do \
		PYTHONPATH=cli:layers/shared .tools/frameworks/bin/pytest tests/frameworks/real --framework=$$name $(ARGS) || exit; \
	done

lint: setup lint-web
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy --strict
	$(BIN)/lint-imports --no-cache

format: $(VENV)
	$(BIN)/ruff format .
	$(BIN)/ruff check --fix .

bench: setup
	$(BIN)/python -m benchmarks.choosing
	$(BIN)/python -m benchmarks.targets

bench-bill: setup
	$(BIN)/python -m benchmarks.month

bench-load: setup
	$(BIN)/python -m benchmarks.fleet
	$(BIN)/python -m benchmarks.contention

# ARGS=--help lists the rows and the options.
bench-scale: $(VENV)
	$(BIN)/python -m benchmarks.scale $(ARGS)

bench-statistics: $(VENV)
	$(BIN)/python -m benchmarks.simulation
	$(BIN)/python -m benchmarks.verdicts.targets

openapi: $(VENV)
	$(BIN)/python scripts/write_openapi.py

known-models: $(VENV)
	$(BIN)/python scripts/write_known_models.py

reference: setup
	$(BIN)/python -m scripts.write_reference

setup: $(VENV) $(NODE)

venv: $(VENV)

COMPILE := $(UV) pip compile --quiet --universal --python-version 3.13 --no-header --no-annotate
# What only the analysis and the sweep need is in DuckDB's layer, which no click loads.
ENCRYPTION := cffi cryptography pycparser
ANALYSIS := duckdb tzdata
# And what only the price list needs is in a layer that only POST /answers and the plan load.
PRICES := genai-prices h11 httpcore2 httpx2 httpx2-jsfetch truststore
ALSO_FOR_FASTAPI := anyio idna
without = $(addprefix --no-emit-package ,$(1))
FOR_LAMBDA := $(COMPILE) pyproject.toml -c requirements/dev.txt $(call without,$(ANALYSIS) $(PRICES))

# Re-pin after editing pyproject.toml. ARGS=--upgrade moves to the newest versions.
lock: $(UV)
	$(COMPILE) $(ARGS) pyproject.toml --all-extras --group deploy --group check --group bench -o requirements/dev.txt
	$(FOR_LAMBDA) $(call without,$(ENCRYPTION) $(ALSO_FOR_FASTAPI)) -o stacks/requirements/layer.txt
	$(FOR_LAMBDA) $(call without,$(ALSO_FOR_FASTAPI)) --extra jwt -o stacks/requirements/layer-jwt.txt
	$(FOR_LAMBDA) $(call without,$(ENCRYPTION)) --group baseline -o requirements/baseline.txt
	grep $(patsubst %,-e '^%==',$(ENCRYPTION) $(ANALYSIS)) requirements/dev.txt > stacks/requirements/layer-duckdb.txt
	grep $(patsubst %,-e '^%==',$(PRICES) $(ALSO_FOR_FASTAPI)) requirements/dev.txt > stacks/requirements/layer-prices.txt
	$(COMPILE) $(ARGS) requirements/ministack.in -o requirements/ministack.txt
	$(COMPILE) $(ARGS) pyproject.toml requirements/frameworks.in --extra local --extra otel -o requirements/frameworks.txt

$(UV):
	python3 -m venv .tools/uv
	.tools/uv/bin/pip install --quiet uv==0.13.15

$(VENV): requirements/dev.txt pyproject.toml | $(UV)
	$(UV) venv --quiet --allow-existing --python $(LAMBDA_PYTHON) .venv
	$(UV) pip install --quiet --python .venv -r requirements/dev.txt -e .
	touch $@

$(MINISTACK): requirements/ministack.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(LAMBDA_PYTHON) .tools/ministack
	$(UV) pip install --quiet --python .tools/ministack -r requirements/ministack.txt
	touch $@

$(FRAMEWORKS): requirements/frameworks.txt | $(UV)
	$(UV) venv --quiet --allow-existing --python $(LAMBDA_PYTHON) .tools/frameworks
	$(UV) pip install --quiet --python .tools/frameworks -r requirements/frameworks.txt
	touch $@

$(TRINO):
	micromamba create --yes --quiet --prefix $(CURDIR)/.tools/trino --override-channels --channel conda-forge trino-server=434 openjdk=17

$(NODE): package-lock.json
	npm ci --silent --no-audit
	touch $@

$(TEST_TOOLS): tests/tools/package-lock.json
	cd tests/tools && npm ci --silent --no-audit
	touch $@
