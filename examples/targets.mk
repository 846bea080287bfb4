.PHONY: example example-test

# With -mod=mod, the example's go.mod follows a change in rhumb's own requirements.
# The other flags are those of `make test` and `make lib`, whose compiled packages are then reused.
example_go = $(GO) -C examples/extension $(1) -mod=mod

example:
	$(call example_go,build) -o ../../bin/acme ./cmd/acme

example-test: example
	$(call example_go,build) -trimpath $(LIB_PROFILE) -buildmode=c-archive -o ../../bin/libacme.a ./cmd/libacme
	$(CC) -Icapi -o bin/acme-catalogue examples/extension/testdata/catalogue.c bin/libacme.a $(LIB_DEPENDENCIES)
	$(call example_go,test) -count=1 .
