PYTHON ?= python3
BIN := .venv/bin

.PHONY: report verify test lint

report: .venv/installed
	$(BIN)/proxlemma report

verify: .venv/installed
	$(BIN)/proxlemma verify

test: .venv/installed-dev
	$(BIN)/pytest -n auto

# mypy needs a folder named like the package, so it reads the checkout through a link.
lint: .venv/installed-dev
	$(BIN)/ruff check .
	$(BIN)/ruff format --check .
	folder=$$(mktemp -d) && ln -s "$(CURDIR)" "$$folder/proxlemma" && cd "$$folder" && \
	MYPYPATH="$$folder" "$(CURDIR)/$(BIN)/mypy" --config-file "$(CURDIR)/pyproject.toml" \
		--cache-dir "$(CURDIR)/.mypy_cache" -p proxlemma; \
	status=$$?; rm -r "$$folder"; exit $$status

$(BIN)/python:
	$(PYTHON) -m venv .venv

.venv/installed: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e .
	touch $@

.venv/installed-dev: pyproject.toml | $(BIN)/python
	$(BIN)/python -m pip install --quiet -e ".[dev]"
	touch $@ .venv/installed
