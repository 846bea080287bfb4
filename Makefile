WITH_GEOS := scripts/with-geos.sh
GO := $(WITH_GEOS) go
VENV := .cache/venv
TOOLS := .cache/tools

.PHONY: build native demo test fuzz race-test lint docs dist clean

build:
	$(GO) build -trimpath $(COMMAND_FLAGS) -o bin/rhumb ./cmd/rhumb

# PROJ, GDAL and H3, which are loaded on first use.
native:
	scripts/install-native.sh

# The demonstration itself needs none of them.
demo: build
	-scripts/install-native.sh
	bin/rhumb query "SELECT z.name, count(*) AS cities FROM 'examples/cities_small.csv' c \
	  JOIN 'examples/countries_small.geojson' z ON ST_Contains(z.geometry, ST_Point(c.longitude, c.latitude)) \
	  GROUP BY z.name ORDER BY 2 DESC LIMIT 10"

# The command's profile would have every package compiled a second time.
test: native
	$(GO) test -pgo=off ./...

FUZZ_TIME ?= 10m
FUZZ ?= .

fuzz:
	$(WITH_GEOS) scripts/fuzz.sh '$(FUZZ_TIME)' '$(FUZZ)'

race-test: native
	GOEXPERIMENT=cgocheck2 $(GO) test -pgo=off -race -timeout 30m ./...

docs: build
	bin/rhumb functions --format markdown > docs/functions.md

lint: build $(TOOLS)/ready $(VENV)/ready velox-lint
	bin/rhumb functions --format markdown | diff docs/functions.md - || { echo "run 'make docs'" >&2; exit 1; }
	$(WITH_GEOS) $(TOOLS)/bin/golangci-lint run
	cd examples/extension && ../../$(WITH_GEOS) $(abspath $(TOOLS))/bin/golangci-lint run
	$(TOOLS)/bin/shellcheck .ci/run $$(git ls-files '*.sh')
	$(VENV)/bin/ruff check
	$(VENV)/bin/ruff format --check
	$(VENV)/bin/mypy

dist: build $(TOOLS)/ready
	PATH="$$PATH:$(abspath $(TOOLS))/bin" scripts/dist.sh

$(TOOLS)/ready:
	micromamba create -y -q -p $(abspath $(TOOLS)) --override-channels -c conda-forge \
	  golangci-lint=2.12.2 shellcheck=0.11.0 patchelf
	touch $@

$(VENV)/ready: requirements-dev.txt
	python3 -m venv $(VENV)
	$(VENV)/bin/pip install -q -r $<
	touch $@

clean:
	rm -rf bin dist .cache

# Each part of the project that has targets of its own keeps them beside its code.
include $(wildcard */targets.mk) internal/dev/targets.mk
