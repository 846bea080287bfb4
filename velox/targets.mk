.PHONY: velox velox-test velox-bench velox-lint velox-format

# The CMake build folder of your worker or Velox. Without it, the plug-in is for the Velox in pyvelox.
VELOX_BUILD ?=

VELOX_CACHE := $(abspath .cache/velox)
PYVELOX := $(VELOX_CACHE)/pyvelox
VELOX_TOOLS := $(VELOX_CACHE)/tools
VELOX_HOST := $(VELOX_CACHE)/host
VELOX_SOURCES := $(wildcard velox/*.cpp)
VELOX_HOST_SOURCES := $(wildcard velox/tests/host/*.cpp)
VELOX_WARNINGS := -Wall -Wextra

# The flags with which the wheel was built.
PYVELOX_FLAGS := -std=gnu++17 -DNDEBUG -mavx2 -mfma -mf16c -mlzcnt -mbmi2 -DUSE_VELOX_COMMON_BASE -DHAS_UNCAUGHT_EXCEPTIONS \
  -DVELOX_DISABLE_GOOGLETEST -DFMT_HEADER_ONLY -DFOLLY_HAVE_INT128_T=1 -isystem $(PYVELOX)/include -isystem $(PYVELOX)/include/velox/external/xxhash
PYVELOX_LIBRARIES := -L$(PYVELOX)/lib -lvelox $(foreach name,glog double-conversion boost_context,$(PYVELOX)/pyvelox.libs/lib$(name)*) \
  -Wl,-z,defs,-rpath,$(PYVELOX)/lib:$(PYVELOX)/pyvelox.libs

velox_compiler = $(shell cat $(VELOX_CACHE)/compiler)

velox: bin/librhumb_velox.so

# With your own Velox, its symbols are left for the worker that loads the plug-in to supply.
bin/librhumb_velox.so: $(VELOX_CACHE)/plugin.o bin/librhumb_velox.libs
	$(firstword $(velox_compiler)) -shared -o $@ $< bin/librhumb_velox.libs/$(SONAME) -Wl,-rpath,'$$ORIGIN/librhumb_velox.libs' \
	  $(if $(VELOX_BUILD),,$(PYVELOX_LIBRARIES)) $(LDFLAGS)

bin/librhumb_velox.libs: bin/for-worker/librhumb.so velox/bundle.sh | $(VELOX_TOOLS)/ready
	PATH="$(VELOX_TOOLS)/bin:$$PATH" velox/bundle.sh $< $@

# Velox's headers take most of a compilation, so all the sources make one.
as_one_file = printf '\#include "%s"\n' $(abspath $(1)) > $@

$(VELOX_CACHE)/plugin.cpp: $(VELOX_SOURCES) $(wildcard velox/*.h) capi/rhumb.h
	mkdir -p $(@D) && $(call as_one_file,$(VELOX_SOURCES))

$(VELOX_HOST).cpp: $(VELOX_HOST_SOURCES) $(wildcard velox/tests/host/*.h)
	mkdir -p $(@D) && $(call as_one_file,$(VELOX_HOST_SOURCES))

$(VELOX_CACHE)/plugin.o: $(VELOX_CACHE)/plugin.cpp $(VELOX_CACHE)/compiler $(if $(VELOX_BUILD),,$(PYVELOX)/ready)
	$(velox_compiler) -O2 -fPIC $(VELOX_WARNINGS) -isystem capi $(CXXFLAGS) -c -o $@ $<

# This changes only with the choice of Velox.
$(VELOX_CACHE)/compiler: FORCE
	@mkdir -p $(@D)
	@$(if $(VELOX_BUILD),python3 velox/compile_flags.py '$(VELOX_BUILD)',echo '$(CXX) $(PYVELOX_FLAGS)') > $@.new
	@cmp -s $@.new $@ || mv $@.new $@

$(VELOX_HOST): $(VELOX_HOST).cpp $(PYVELOX)/ready
	$(CXX) $(PYVELOX_FLAGS) -O1 -fvisibility-inlines-hidden $(VELOX_WARNINGS) -isystem capi -o $@ $< $(PYVELOX_LIBRARIES) -ldl

$(PYVELOX)/ready: velox/fetch-pyvelox.sh | $(VELOX_TOOLS)/ready
	velox/fetch-pyvelox.sh $(PYVELOX) $(VELOX_TOOLS)/bin/python
	touch $@

$(VELOX_TOOLS)/ready:
	python3 -m venv $(VELOX_TOOLS)
	$(VELOX_TOOLS)/bin/pip install -q --disable-pip-version-check patchelf==0.19.3.0
	touch $@

$(VELOX_TOOLS)/linters: $(VELOX_TOOLS)/ready
	$(VELOX_TOOLS)/bin/pip install -q --disable-pip-version-check clang-format==22.1.8 clang-tidy==22.1.8
	touch $@

run_in_velox = RHUMB_VELOX_HOST='$(VELOX_HOST)' $(GO) test -count=1 ./velox/tests
# Each compilation takes one core for most of a minute.
velox_test_parts = $(MAKE) -j2 VELOX_BUILD= velox $(VELOX_HOST)

velox-test: native $(HOST_GEOS)/lib/libgeos.a
	$(velox_test_parts)
	RHUMB_HOST_GEOS='$(HOST_GEOS)' $(run_in_velox) -pgo=off -v

# rhumb alone is compiled with the library's profile too.
velox-bench: bench-tables
	$(velox_test_parts)
	RHUMB_BENCH_TABLES='$(abspath $(BENCH_TABLES))' $(run_in_velox) $(LIB_PROFILE) -run '^$$' -bench . -benchtime 15x

VELOX_CPP := $(wildcard velox/*.h velox/*.cpp velox/tests/host/*)

# clang-tidy takes half a minute over Velox's headers, so the tests' host has only the compiler's warnings.
velox-lint: $(VELOX_TOOLS)/linters $(PYVELOX)/ready $(VELOX_CACHE)/plugin.cpp
	$(VELOX_TOOLS)/bin/clang-format --dry-run --Werror $(VELOX_CPP)
	$(VELOX_TOOLS)/bin/clang-tidy --quiet --config-file=velox/.clang-tidy $(VELOX_CACHE)/plugin.cpp -- $(PYVELOX_FLAGS) $(VELOX_WARNINGS) -isystem capi

velox-format: $(VELOX_TOOLS)/linters
	$(VELOX_TOOLS)/bin/clang-format -i $(VELOX_CPP)
