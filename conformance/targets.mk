PRESTO_VERSION ?= 0.284
PRESTO_PORT ?= $(if $(filter 0.296,$(PRESTO_VERSION)),18296,18080)
WITH_PRESTO = PRESTO_VERSION=$(PRESTO_VERSION) PRESTO_PORT=$(PRESTO_PORT) scripts/presto.sh with
FRESH_SEED ?= 1
FRESH_STATEMENTS ?= 20000
FRESH_CASES = .cache/fresh-$(FRESH_SEED)
# Each live statement takes two requests, so the default is the families of whole queries. '*' asks for all.
LIVE_FAMILIES ?= aggregates,constructors,joins,logical_types,partitioning,reports

.PHONY: conformance conformance-live conformance-fresh

conformance: build
	bin/rhumb conformance

conformance-live: build
	$(WITH_PRESTO) \
	  bin/rhumb conformance --server http://127.0.0.1:$(PRESTO_PORT) --only '$(LIVE_FAMILIES)'

conformance-fresh: build
	$(WITH_PRESTO) $(GO) run ./conformance/fresh \
	  -server http://127.0.0.1:$(PRESTO_PORT) -seed $(FRESH_SEED) -statements $(FRESH_STATEMENTS) $(FRESH_CASES)
	bin/rhumb conformance $(FRESH_CASES)
