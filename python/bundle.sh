#!/usr/bin/env bash
# Gathers what the wheel holds besides Python: bin/librhumb.so, the GEOS that it loads, PROJ, H3 and the licences.
# `make python-bundle` runs it from the top of the clone, as: bundle.sh FOLDER
set -euo pipefail

out=$1
rm -rf "$out"
mkdir -p "$out/lib"
strip --strip-debug -o "$out/lib/librhumb.so" bin/librhumb.so

# The loader shares libraries by name, so under its own names our GEOS would stand in for
# Shapely's or GDAL's, or theirs for ours.
renames=()
while read -r name path; do
  renamed=librhumb-${name#lib}
  install -m 755 "$path" "$out/lib/$renamed"
  patchelf --set-soname "$renamed" "$out/lib/$renamed"
  renames+=(--replace-needed "$name" "$renamed")
done < <(ldd bin/librhumb.so | sed -n 's/^[[:space:]]*\(libgeos[^ ]*\) => \(.*\) (0x.*/\1 \2/p')

for library in "$out"/lib/*; do
  patchelf "${renames[@]}" "$library"
  # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
  patchelf --force-rpath --set-rpath "\$ORIGIN" "$library"
done

# GDAL stays out, since it brings libraries under the GPL. It is found in the user's cache.
scripts/install-native.sh "$out/lib/rhumb-native" proj h3 >/dev/null

scripts/collect-licences.sh "$out/licenses"
cp python/GEOS-NOTICE.txt "$out/licenses/geos/NOTICE"
