.PHONY: lib install FORCE

PREFIX ?= /usr/local
# The main package of the library. One of your own serves your own functions.
LIB_MAIN ?= ./cmd/librhumb
# The library is compiled with the command's profile, unless GOFLAGS has a -pgo of its own.
LIB_PROFILE = $(if $(findstring -pgo,$(GOFLAGS)),,-pgo='$(abspath cmd/rhumb/default.pgo)')

header_version = $(shell awk '$$2 == "RHUMB_VERSION_$(1)" { print $$3 }' capi/rhumb.h)
SONAME = librhumb.so.$(call header_version,MAJOR)
LIB_DEPENDENCIES = $(shell $(WITH_GEOS) pkg-config --libs geos) -lpthread -lm -ldl

# Writes rhumb.pc for: the way from its folder to the prefix, and from there to the libraries and the header.
write_pc = sed -e 's|@TO_PREFIX@|$(1)|; s|@LIB@|$(2)|; s|@INCLUDE@|$(3)|; s|@DEPENDENCIES@|$(LIB_DEPENDENCIES)|' \
  -e 's|@VERSION@|$(call header_version,MAJOR).$(call header_version,MINOR)|' capi/rhumb.pc.in

lib: bin/librhumb.so bin/rhumb.h bin/rhumb_arrow.h bin/rhumb.pc

# A worker reads its own files, so its library has no clients for URLs.
bin/for-worker/librhumb.a: LIB_TAGS = -tags=nourls

# Go knows best whether the archive is out of date.
bin/librhumb.a bin/for-worker/librhumb.a: FORCE
	$(GO) build -trimpath $(LIB_TAGS) $(LIB_PROFILE) -buildmode=c-archive -o $@ $(LIB_MAIN)

# Linking the archive, rather than building with -buildmode=c-shared, hides Go's and arrow-go's symbols.
# Go's runtime cannot be unloaded, hence nodelete.
bin/librhumb.so bin/for-worker/librhumb.so: %.so: %.a capi/exports.map
	$(CC) -shared -o $@ -Wl,--whole-archive $< -Wl,--no-whole-archive -Wl,--version-script=capi/exports.map \
	  -Wl,-soname,$(SONAME) -Wl,-z,nodelete -Wl,-z,defs -Wl,-Bsymbolic $(LDFLAGS) $(LIB_DEPENDENCIES)
	ln -sf librhumb.so $(@D)/$(SONAME)

bin/%.h: capi/%.h
	mkdir -p bin && cp $< $@

bin/rhumb.pc: capi/rhumb.pc.in bin/librhumb.so
	$(call write_pc,.,,) > $@

install: lib
	install -d '$(DESTDIR)$(PREFIX)/include' '$(DESTDIR)$(PREFIX)/lib/pkgconfig'
	install -p -m 644 capi/rhumb.h capi/rhumb_arrow.h '$(DESTDIR)$(PREFIX)/include'
	install -p -m 644 bin/librhumb.a '$(DESTDIR)$(PREFIX)/lib'
	install -p -m 755 bin/librhumb.so '$(DESTDIR)$(PREFIX)/lib/$(SONAME)'
	ln -sf $(SONAME) '$(DESTDIR)$(PREFIX)/lib/librhumb.so'
	$(call write_pc,../..,/lib,/include) > '$(DESTDIR)$(PREFIX)/lib/pkgconfig/rhumb.pc'

.PHONY: worker-test

WORKER := $(abspath .cache/worker)
# An old release, since conda-forge's later ones have no static library.
HOST_GEOS := $(WORKER)/host-geos
CMAKE_FOLDER := $(or $(dir $(shell command -v cmake)),$(WORKER)/cmake/bin/)

worker-test: $(HOST_GEOS)/lib/libgeos.a | $(CMAKE_FOLDER)cmake
	$(MAKE) install PREFIX='$(WORKER)/installed' DESTDIR=
	PKG_CONFIG_PATH='$(WORKER)/installed/lib/pkgconfig' $(CMAKE_FOLDER)cmake --log-level=WARNING -S capi/tests -B '$(WORKER)/tests' \
	  -DCMAKE_BUILD_TYPE=Debug -DHOST_GEOS='$(HOST_GEOS)'
	MAKEFLAGS=--no-print-directory $(CMAKE_FOLDER)cmake --build '$(WORKER)/tests' --parallel $(shell getconf _NPROCESSORS_ONLN)
	cd '$(WORKER)/tests' && $(CMAKE_FOLDER)ctest --output-on-failure --no-tests=error --timeout 600

$(WORKER)/cmake/bin/cmake:
	micromamba create -y -q -p '$(WORKER)/cmake' --override-channels -c conda-forge cmake

$(HOST_GEOS)/lib/libgeos.a:
	micromamba create -y -q -p '$(HOST_GEOS)' --override-channels -c conda-forge --no-deps geos=3.7.1
	touch $@
