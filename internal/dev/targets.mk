.PHONY: soak soak-stopping

soak:
	$(GO) run ./internal/dev/soak

soak-stopping:
	$(GO) run ./internal/dev/soak -stopping .
