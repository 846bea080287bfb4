#!/usr/bin/env bash
# Copies librhumb and its GEOS to a folder, where they find each other and share no name with a host's GEOS.
# Velox has a GEOS of its own, whose symbols a worker exports for its plug-ins, and two versions that bind
# to each other's symbols crash. Usage: bundle.sh LIBRHUMB FOLDER, with patchelf 0.18 or later on the path.
set -euo pipefail
library=$1 folder=$2
work=$folder.part
rm -rf "$work" "$folder"
mkdir -p "$work"

# No name may end in .so, since Presto takes each such file for a plug-in.
install "$library" "$work/$(patchelf --print-soname "$library")"
renamed=()
while read -r soname path; do
  own=librhumb_${soname#lib}
  install "$path" "$work/$own"
  patchelf --set-soname "$own" "$work/$own"
  renamed+=(--replace-needed "$soname" "$own")
done < <(ldd "$library" | awk '$1 ~ /^libgeos/ { print $1, $3 }')

symbols=$(mktemp)
trap 'rm -f "$symbols"' EXIT
nm --dynamic --defined-only --format=just-symbols "$work"/librhumb_geos* | sort -u | awk '{ print $1, "rhumb_" $1 }' >"$symbols"
for file in "$work"/*; do
  patchelf --rename-dynamic-symbols "$symbols" "$file"
  patchelf "${renamed[@]}" "$file"
  patchelf --set-rpath "\$ORIGIN" "$file"
done
mv "$work" "$folder"
