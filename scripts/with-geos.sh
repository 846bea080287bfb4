#!/usr/bin/env bash
# Runs a command, such as `go test ./geos`, with cgo pointed at the GEOS that install-geos.sh provides.
set -euo pipefail

folder=$("$(dirname "$0")/install-geos.sh")
export PKG_CONFIG_PATH=$folder${PKG_CONFIG_PATH:+:$PKG_CONFIG_PATH} CGO_ENABLED=1
# Go's build cache does not look at geos.pc, but it does look at the flags.
stamp=$(cksum <"$folder/geos.pc" | cut -d' ' -f1)
export CGO_CPPFLAGS="${CGO_CPPFLAGS:-} -DRHUMB_GEOS_STAMP=$stamp"
exec "$@"
