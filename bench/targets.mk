# The folder whose data/ holds cities.csv and the Natural Earth files; see docs/performance.md.
RHUMB_TEST_DATA ?= ../shared
BENCH_TABLES ?= .cache/tables
BENCH_FLAGS ?= --chart docs/performance.svg

.PHONY: bench bench-tables

bench-tables: $(VENV)/ready
	$(VENV)/bin/python bench/tables.py $(RHUMB_TEST_DATA)/data $(BENCH_TABLES)

bench: build bench-tables
	scripts/presto.sh with $(VENV)/bin/python bench/run.py $(BENCH_TABLES) $(BENCH_FLAGS)
