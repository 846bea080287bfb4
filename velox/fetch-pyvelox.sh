#!/usr/bin/env bash
# Puts the Velox of PyPI's pyvelox in a folder: lib/ from the wheel, and include/ from the source
# distribution and conda-forge. Usage: fetch-pyvelox.sh FOLDER PYTHON
set -euo pipefail
folder=$1 python=$2
readonly pyvelox=pyvelox==0.2.0
# The wheel was built with folly 2024.07, of which these are the nearest headers.
readonly headers=(folly=2024.10.28.00 fmt=10.2.1 glog=0.6.0 gflags=2.2.2 xsimd=10.0.0 libboost-headers=1.84.0
  double-conversion=3.4.0 libevent=2.1.12)

[ "$(uname -sm)" = "Linux x86_64" ] || { echo "pyvelox is used on Linux x86-64 only: set VELOX_BUILD to your own Velox" >&2; exit 1; }
rm -rf "$folder"
work=$folder/work
mkdir -p "$work" "$folder/include"
trap 'rm -rf "$work"' EXIT

# Only libvelox.so is used, so the wheel need not suit this Python.
"$python" -m pip install -q --disable-pip-version-check --no-deps --no-compile --only-binary :all: --python-version 3.11 \
  --target "$work/wheel" $pyvelox
mkdir "$folder/lib"
mv "$work/wheel/pyvelox/libvelox.so" "$folder/lib"
mv "$work/wheel/pyvelox.libs" "$folder"

# pip cannot fetch a source distribution without building its metadata, which fails, but by then it has unpacked it.
TMPDIR=$work "$python" -m pip download --no-clean --no-deps --no-build-isolation --no-binary :all: -d "$work" $pyvelox >"$work/log" 2>&1 || true
mv "$work"/pip-download-*/pyvelox*/velox "$folder/include" || { cat "$work/log" >&2; exit 1; }

# One at a time, since together they do not solve.
for package in "${headers[@]}"; do
  micromamba create -y -q --no-deps -p "$work/${package%=*}" --override-channels -c conda-forge "$package"
  mv "$work/${package%=*}"/include/* "$folder/include"
done
# The wheel's folly differs from these headers in two ways. It does without jemalloc, and it knows an empty
# hash table by its address, so it would free the headers' own empty table.
sed -i '/define FOLLY_USE_JEMALLOC/d' "$folder/include/folly/folly-config.h"
sed -i -e 's/^struct .* F14EmptyTagVector {/extern char kEmptyTagVector[];\n&/' \
  -e 's/(&getF14EmptyTagVector())/(kEmptyTagVector)/' \
  -e 's/return empty->marker_ == .*/return static_cast<const void*>(empty) == kEmptyTagVector;/' \
  "$folder/include/folly/container/detail/F14Table.h"
