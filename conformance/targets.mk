PRESTO_PORT ?= 18080
FRESH_SEED ?= 1
FRESH_STATEMENTS ?= 20000
FRESH_CASES = .cache/fresh-$(FRESH_SEED)
# Each live statement takes two requests, so the default is the families of whole queries. '*' asks for all.
LIVE_FAMILIES ?= aggregates,constructors,joins,logical_types,partitioning,reports

.PHONY: conformance conformance-live conformance-fresh

conformance: build
	bin/rhumb conformance

conformance-live: build
	PRESTO_PORT=$(PRESTO_PORT) scripts/presto.sh with \
	  bin/rhumb conformance --server http://127.0.0.1:$(PRESTO_PORT) --only '$(LIVE_FAMILIES)'

conformance-fresh: build
	PRESTO_PORT=$(PRESTO_PORT) scripts/presto.sh with $(GO) run ./conformance/fresh \
	  -server http://127.0.0.1:$(PRESTO_PORT) -seed $(FRESH_SEED) -statements $(FRESH_STATEMENTS) $(FRESH_CASES)
	bin/rhumb conformance $(FRESH_CASES)
