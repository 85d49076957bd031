PYTHON ?= python3
BIN := .venv/bin
ROADS_BIN := .venv-roads/bin
VOICE_MODEL ?= .venv-convert/whisper-tiny

# The tests start the command hundreds of times, and each start would compile it afresh.
unexport PYTHONDONTWRITEBYTECODE

.PHONY: chat test test-drills test-roads test-voice lint install

chat: install
	@$(BIN)/nearby chat --demo

test: install
	$(BIN)/pytest -q -n 3 -m "not drill"

test-drills: install
	$(BIN)/pytest -q -n 3 -m drill

# Valhalla needs Python 3.12 or later, which may not be the one above.
test-roads: .venv-roads/.installed
	$(ROADS_BIN)/pytest -q -n 2 --roads tests/roads

test-voice: install $(VOICE_MODEL)/model.bin
	$(BIN)/pytest -q -n 2 --voice-model $(VOICE_MODEL) tests/voice/test_whisper.py

# OpenAI's own weights, put into faster-whisper's format.
.venv-convert/whisper-%/model.bin:
	$(PYTHON) -m venv .venv-convert
	.venv-convert/bin/pip install --quiet --disable-pip-version-check torch==2.13.0 transformers==5.27.1 ctranslate2==4.9.5
	.venv-convert/bin/ct2-transformers-converter --model openai/whisper-$* --output_dir $(@D) --force \
		--quantization int8 --copy_files tokenizer.json preprocessor_config.json

lint: install
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	$(BIN)/mypy

install: .venv/.installed

.venv-roads/.installed: PYTHON = $(shell .ci/newer-python)

%/.installed: pyproject.toml constraints.txt
	$(PYTHON) -m venv $*
	$*/bin/pip install --quiet --disable-pip-version-check -c constraints.txt -e '.[dev]'
	@touch $@
