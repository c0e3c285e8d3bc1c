PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin

.PHONY: bench test test-slow test-exhaustive lint docs clean

bench: $(VENV)/.ready  ## a short sweep on the default device, as a table and a plot
	$(BIN)/clbench fft --sizes 64,256,1024,4096,65536 --plan-time-limit 2 \
		-o results/bench.jsonl --overwrite --plot results/bench.png

test: $(VENV)/.ready
	$(BIN)/pytest -q -n auto

test-slow: $(VENV)/.ready-dev  ## also needs Oclgrind and Chromium
	$(BIN)/pytest -q -n auto -m slow

test-exhaustive: $(VENV)/.ready
	$(BIN)/pytest -q -n auto -m exhaustive

lint: $(VENV)/.ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/.ready  ## every picture and table in the docs, from results/reference
	$(BIN)/python scripts/make_docs.py

clean:
	rm -rf $(VENV)

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e '.[test]'
	sh scripts/install_vkfft.sh $(BIN)/python
	touch $@

$(VENV)/.ready-dev: $(VENV)/.ready
	$(BIN)/pip install -q -e '.[test,dev]'
	touch $@
