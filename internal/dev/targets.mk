.PHONY: hard-shapes soak soak-stopping

HARD_CASES ?= 100000
HARD_FIRST ?= 0

hard-shapes:
	$(GO) test -pgo=off -v -timeout 0 ./internal/dev/hardshapes -cases $(HARD_CASES) -first $(HARD_FIRST)

soak:
	$(GO) run ./internal/dev/soak

soak-stopping:
	$(GO) run ./internal/dev/soak -stopping .
