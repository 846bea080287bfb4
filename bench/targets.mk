# The folder whose data/ holds cities.csv and the Natural Earth files. Without it the data is generated; see docs/performance.md.
RHUMB_TEST_DATA ?= ../shared
BENCH_TABLES ?= .cache/tables
BENCH_FLAGS ?= --chart docs/performance.svg

.PHONY: bench bench-pairs bench-tables profile

bench-tables: $(VENV)/ready
	$(VENV)/bin/python bench/tables.py $(RHUMB_TEST_DATA)/data $(BENCH_TABLES)

bench: build bench-tables
	scripts/presto.sh with $(VENV)/bin/python bench/run.py $(BENCH_TABLES) $(BENCH_FLAGS)

bench-pairs: build bench-tables
	$(VENV)/bin/python bench/tables.py --counter-clockwise $(RHUMB_TEST_DATA)/data $(BENCH_TABLES)-rewound
	$(VENV)/bin/python bench/pairs.py $(BENCH_TABLES) $(BENCH_TABLES)-rewound

# Go's compiler reads default.pgo when it builds the command beside it.
profile: bench-tables
	$(VENV)/bin/python bench/workloads.py $(BENCH_TABLES) | $(GO) run -trimpath ./internal/dev/pgo cmd/rhumb/default.pgo
