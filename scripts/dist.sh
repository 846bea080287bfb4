#!/usr/bin/env bash
# Packs the command, the library, its header, GEOS, PROJ, GDAL, H3 and the licences into dist/, for Linux.
# The archive works wherever it is unpacked. Run it through `make dist`.
set -euo pipefail
cd "$(dirname "$0")/.."

[ "$(uname -s)" = Linux ] || { echo "dist: only Linux archives can be made" >&2; exit 1; }
name=rhumb-$(go env GOOS)-$(go env GOARCH)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
root=$work/$name

make install PREFIX="$root"
install -D bin/rhumb "$root/bin/rhumb"
mkdir "$root/examples"
cp examples/{README.md,*.csv,*.geojson} "$root/examples"
cp -R README.md LICENSE docs "$root"
scripts/collect-licences.sh "$root/licences"

ldd bin/rhumb | awk '$1 ~ /^libgeos/ { print $1, $3 }' | while read -r soname path; do
  install "$path" "$root/lib/$soname"
done
ln -s libgeos_c.so.1 "$root/lib/libgeos_c.so"
patchelf --set-rpath "\$ORIGIN/../lib" "$root/bin/rhumb"
find "$root/lib" -type f -name '*.so*' -exec patchelf --set-rpath "\$ORIGIN" {} \;
scripts/install-native.sh "$root/lib/rhumb-native" >/dev/null
# A static link takes GEOS from the archive too, not from this machine.
sed -i -E "/^Libs.private:/s#(-L|-rpath,)/[^ ]*#\1\${libdir}#g" "$root/lib/pkgconfig/rhumb.pc"

mkdir -p dist
tar -C "$work" --owner=0 --group=0 -czf "$work/archive" "$name"
mv "$work/archive" "dist/$name.tar.gz"
echo "dist/$name.tar.gz"
