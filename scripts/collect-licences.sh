#!/usr/bin/env bash
# Copies the licence of everything that is linked into rhumb to a folder, for an archive or a wheel.
set -euo pipefail

[ $# = 1 ] || { echo "usage: $0 FOLDER" >&2; exit 2; }
mkdir -p "$1"
target=$(cd "$1" && pwd)
cd "$(dirname "$0")/.."

collect() {
  mkdir -p "$target/$1"
  find "$2/" -maxdepth 1 -type f \( -iname 'licen[cs]e*' -o -iname 'notice*' -o -name PATENTS \) \
    -exec install -m 644 {} "$target/$1" \;
  [ -n "$(ls "$target/$1")" ] || { echo "collect-licences: $1 has no licence file in $2" >&2; exit 1; }
}

collect go "$(go env GOROOT)"
scripts/with-geos.sh go list -deps -f '{{with .Module}}{{.Path}} {{.Dir}}{{end}}' ./cmd/... | sort -u |
  while read -r module folder; do collect "$module" "$folder"; done
mkdir -p "$target/geos"
cp scripts/LGPL-2.1.txt "$target/geos/COPYING"
# PROJ's libstdc++ comes with only the exception to this.
mkdir -p "$target/libstdc++"
cp scripts/GPL-3.0.txt "$target/libstdc++/COPYING"
