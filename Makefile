PYTHON ?= python3
VENV := .venv
BIN := $(VENV)/bin
LOWEST := .venv-lowest
A_SHARE = $(if $(SHARE),--share $(SHARE))
ON_DRIVER = OCL_ICD_VENDORS=$(CURDIR)/.drivers/$(DRIVER)/vendors RUSTICL_ENABLE=llvmpipe LP_CL=1
SCIPY_TESTS = PYTHONPATH=tests $(BIN)/pytest -q -n auto -c /dev/null -p no:cacheprovider \
	-p scipy_suite --pyargs

.PHONY: bench test test-lowest test-slow test-exhaustive test-gpu test-driver test-docs test-scipy lint docs notebooks clean

bench: $(VENV)/.ready  ## a short sweep on the default device, as a table and a plot
	$(BIN)/clbench fft --sizes 64,256,1024,4096,65536 --plan-time-limit 2 \
		-o results/bench.jsonl --overwrite --plot results/bench.png

test: $(VENV)/.ready
	$(BIN)/pytest -q -n auto $(A_SHARE)

test-lowest: $(LOWEST)/.ready  ## the same, on the lowest version of each dependency that we allow
	$(LOWEST)/bin/pytest -q -n auto

test-slow: $(VENV)/.ready-dev  ## also needs Oclgrind, Chromium and pdfLaTeX
	$(BIN)/pytest -q -n auto -m slow $(A_SHARE)

test-exhaustive: $(VENV)/.ready
	$(BIN)/pytest -q -n auto -m exhaustive

test-gpu: $(VENV)/.ready  ## fails where there is no GPU
	CLBENCH_DEVICE=gpu $(BIN)/pytest -q -m gpu

# Random problems on DRIVER=pocl3|pocl7|intel|rusticl|nvidia|cupy|torch: COUNT of them, new ones without a SEED.
test-driver: $(VENV)/.ready
	sh scripts/install_driver.sh $(BIN)/python $(DRIVER)
	$(ON_DRIVER) $(BIN)/python tests/random_problems.py $(DRIVER) $(if $(SMALL),--small) \
		$(if $(COUNT),--count $(COUNT)) $(if $(SEED),--seed $(SEED)) $(if $(ONLY),--only $(ONLY))

test-docs: $(VENV)/.ready  ## the docs' Python programs on a DRIVER, which may also be system-pocl
	sh scripts/install_driver.sh $(BIN)/python $(DRIVER)
	$(ON_DRIVER) $(BIN)/pytest -q -m docs

test-scipy: $(VENV)/.ready  ## the installed SciPy's own tests, on our functions
	$(SCIPY_TESTS) scipy.signal.tests.test_spectral -k 'TestWelch or TestSpectrogram or TestSTFT'
	$(SCIPY_TESTS) scipy.fft.tests

lint: $(VENV)/.ready-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

docs: $(VENV)/.ready  ## every picture and table in the docs, from results/reference
	$(BIN)/python scripts/make_docs.py

notebooks: $(VENV)/.ready-dev  ## runs them again, and saves their outputs
	PATH=$(CURDIR)/$(BIN):$$PATH $(BIN)/jupyter-execute --inplace notebooks/*.ipynb

clean:
	rm -rf $(VENV) $(LOWEST)

$(VENV)/.ready: pyproject.toml
	$(PYTHON) -m venv $(VENV)
	$(BIN)/pip install -q -e '.[test]'
	sh scripts/install_vkfft.sh $(BIN)/python
	touch $@

$(VENV)/.ready-dev: $(VENV)/.ready
	$(BIN)/pip install -q -e '.[test,dev]'
	touch $@

$(LOWEST)/.ready: pyproject.toml
	$(PYTHON) -m venv $(LOWEST)
	$(LOWEST)/bin/pip install -q uv
	$(LOWEST)/bin/uv pip install -q -p $(LOWEST) --resolution lowest-direct -e '.[test,mkl]'
	sh scripts/install_vkfft.sh $(LOWEST)/bin/python
	touch $@
