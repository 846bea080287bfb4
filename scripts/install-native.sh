#!/usr/bin/env bash
# Gets PROJ, GDAL and H3 from conda-forge, for rhumb to load on first use, and prints their folder. For Linux.
#
#   scripts/install-native.sh                       keeps them in the user's cache
#   scripts/install-native.sh FOLDER [LIBRARY...]   and copies all, or some of proj, gdal and h3, to a folder
#
# RHUMB_NATIVE_PREFIX   the folder to keep them in instead; rhumb reads this too
set -euo pipefail

# internal/native/library repeats the folder's and the files' names. A change of version needs a new folder.
readonly packages=(proj=9.9.0 libgdal-core=3.13.3 h3=4.4.1 geos=3.14.1 patchelf=0.19.2)
readonly prefix=${RHUMB_NATIVE_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/rhumb/native-1}
readonly private=librhumb-native-

say() { echo "install-native: $*" >&2; }
die() { say "$*"; exit 1; }

fetch() {
  local tool
  for tool in micromamba mamba conda; do
    command -v $tool >/dev/null || continue
    say "getting PROJ, GDAL and H3 from conda-forge with $tool"
    $tool create -y -q -p "$conda" --override-channels -c conda-forge "${packages[@]}" >"$work/log" 2>&1 ||
      die "$tool failed: $(tail -n 20 "$work/log")"
    return
  done
  die "projections, GIS files and H3 need libraries from conda-forge: install micromamba, and run this again"
}

# Prints the file names of a library and of what it loads from conda. The unwinder, libgcc_s, has to be the process's own.
closure() {
  echo "$1"
  LD_LIBRARY_PATH='' ldd "$conda/lib/$1" | awk -v conda="$conda/" 'index($0, "=> " conda) && $1 !~ /^libgcc_s/ { print $1 }'
}

# Copies the licence of the package that holds a library, and prints the copy's place.
copy_licence() {
  local record package texts
  record=$(grep -lF "\"lib/$1\"" "$conda"/conda-meta/*.json | head -n 1)
  package=$(basename "$record" .json)
  texts=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",$/\1/p' "$record")/info/licenses
  if [ ! -d "$out/licences/$package" ]; then
    mkdir -p "$out/licences/$package"
    sed -n 's/^ *"license": "\(.*\)",$/\1/p' "$record" >"$out/licences/$package/SPDX"
    [ ! -d "$texts" ] || cp -RL "$texts/." "$out/licences/$package"
    sed -n 's|^ *"\(share/licenses/[^"]*\)",\?$|\1|p' "$record" |
      while read -r text; do cp -fL "$conda/$text" "$out/licences/$package"; done
  fi
  echo "licences/$package"
}

# Copies a library with all that it needs, and lists that in contents/NAME.
gather() {
  local file
  for file in $(closure "$2"); do
    [ -f "$out/lib/$private${file#lib}" ] || strip --strip-unneeded -o "$out/lib/$private${file#lib}" "$conda/lib/$file"
    echo "$file" >>"$work/files"
    echo "lib/$private${file#lib}"
    copy_licence "$file"
  done
  for file in "${@:3}"; do
    cp -RL "$conda/share/$file" "$out/share"
    echo "share/$file"
  done
} >"$out/contents/$1"

# A process has one library of each name and one symbol of each name. Under their own, these would meet the older
# libstdc++, OpenSSL or SQLite that Python or a worker has loaded. Only the three C interfaces keep their symbols.
isolate() {
  local file renames=()
  while read -r file; do renames+=(--replace-needed "$file" "$private${file#lib}"); done < <(sort -u "$work/files")
  for file in "$out"/lib/*; do
    nm --dynamic --defined-only "$file" | case ${file##*/"$private"} in
      proj.so* | gdal.so* | h3.so*) awk '$3 ~ /^_Z/' ;;
      *) cat ;;
    esac
  done | awk '$2 != "A" { sub(/@.*/, "", $3); print $3, "rhumb_native_" $3 }' | sort -u >"$work/symbols"
  for file in "$out"/lib/*; do
    # The versions of the private libstdc++ too, or auditwheel takes them for demands on the system's. The lengths stay.
    LC_ALL=C sed -i 's/GLIBCXX_3/RHUMBXX_3/g; s/CXXABI_1/RHUMBI_1/g' "$file"
    "$conda/bin/patchelf" --rename-dynamic-symbols "$work/symbols" "$file"
    "$conda/bin/patchelf" --set-soname "${file##*/}" "${renames[@]}" "$file"
    # Unlike a RUNPATH, an RPATH comes before LD_LIBRARY_PATH.
    "$conda/bin/patchelf" --force-rpath --set-rpath "\$ORIGIN" "$file"
  done
}

install() {
  [ "$(uname -s)" = Linux ] || die "projections, GIS files and H3 are for Linux only"
  [ -z "$(ls -A "$prefix" 2>/dev/null)" ] || die "$prefix holds something else: remove it, or name another in RHUMB_NATIVE_PREFIX"
  work=$(cd "$(mktemp -d "$prefix.XXXXXX")" && pwd -P)
  trap 'rm -rf "$work"' EXIT
  conda=$work/conda out=$work/out
  mkdir -p "$out"/{lib,share,licences,contents}
  fetch
  gather proj libproj.so.25 proj
  gather gdal libgdal.so.39 proj gdal
  gather h3 libh3.so.1
  isolate
  # Another run may have finished meanwhile.
  mv -T "$out" "$prefix" 2>/dev/null || [ -d "$prefix/contents" ] || die "cannot write $prefix"
}

mkdir -p "$(dirname "$prefix")"
[ -d "$prefix/contents" ] || install
if [ $# -gt 0 ]; then
  target=$1
  shift
  [ $# -gt 0 ] || set -- proj gdal h3
  mkdir -p "$target"
  (cd "$prefix/contents" && sort -u "$@") | tar -C "$prefix" -cf - -T - | tar -C "$target" -xf -
fi
echo "$prefix"
