.PHONY: soak soak-stopping

soak:
	$(GO) run ./internal/soak

soak-stopping:
	$(GO) run ./internal/soak -stopping .
