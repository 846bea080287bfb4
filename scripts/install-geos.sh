#!/usr/bin/env bash
# Makes GEOS 3.14 or newer available to cgo, and prints the folder to put on PKG_CONFIG_PATH.
#
#   scripts/install-geos.sh            for the make targets; keeps everything in the user's cache
#   scripts/install-geos.sh --system   under /usr/local, so that a plain `go build` finds it
#
# RHUMB_GEOS_PREFIX    the folder to install into instead
# RHUMB_GEOS_FROM      the sources to try, in order (default: system conda brew apt source)
# RHUMB_GEOS_TARBALL   a downloaded copy of the release, for building without a network
set -euo pipefail

readonly least=3.14 pinned=3.14.1
readonly release_url=https://download.osgeo.org/geos/geos-$pinned.tar.bz2
readonly release_sha256=3c20919cda9a505db07b5216baa980bacdaa0702da715b43f176fb07eff7e716
read -ra compiler <<<"${CC:-cc}"

say() { echo "install-geos: $*" >&2; }
die() { say "$*"; exit 1; }
have() { command -v "$1" >/dev/null; }

as_root() {
  if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# Runs a command that writes under the prefix, which with --system may belong to root.
in_prefix() {
  if $needs_root; then as_root "$@"; else "$@"; fi
}

# Succeeds if a program built with the given geos.pc runs against the library that it was built for.
works() {
  local flags
  [ -f "$1" ] && pkg-config --atleast-version=$least "$1" || return 1
  read -ra flags <<<"$(pkg-config --cflags --libs "$1")"
  printf '%s\n' '#include <geos_c.h>' '#include <string.h>' \
    'int main(void) { return strcmp(GEOSversion(), GEOS_CAPI_VERSION) != 0; }' >"$work/check.c"
  "${compiler[@]}" "$work/check.c" -o "$work/check" "${flags[@]}" >>"$log" 2>&1 && "$work/check" >>"$log" 2>&1
}

# Writes geos.pc for a version, header folder and library folder. Without the run path, a program
# built against this GEOS would silently load an older one from the system.
describe() {
  printf '%s\n' "includedir=${2// /\\ }" "libdir=${3// /\\ }" 'Name: GEOS' 'Description: The GEOS C API' "Version: $1" \
    "Cflags: -I\${includedir}" "Libs: -L\${libdir} -Wl,-rpath,\${libdir} -lgeos_c" >"$work/geos.pc"
  works "$work/geos.pc" && in_prefix mkdir -p "$pc_folder" && in_prefix cp "$work/geos.pc" "$pc_folder/geos.pc"
}

# Copies GEOS alone out of a folder, because the rest of a conda environment would shadow system libraries.
adopt() {
  in_prefix mkdir -p "$prefix/lib" "$prefix/include/geos" &&
    in_prefix cp -PRf "$1"/lib/libgeos* "$prefix/lib/" &&
    in_prefix cp "$1/include/geos_c.h" "$prefix/include/" &&
    in_prefix cp "$1/include/geos/export.h" "$prefix/include/geos/" &&
    describe "$pinned" "$prefix/include" "$prefix/lib"
}

from_system() {
  pkg-config --atleast-version=$least geos &&
    describe "$(pkg-config --modversion geos)" "$(pkg-config --variable=includedir geos)" "$(pkg-config --variable=libdir geos)"
}

from_conda() {
  local tool
  for tool in micromamba mamba conda; do
    if have $tool; then
      say "getting GEOS $pinned from conda-forge with $tool"
      $tool create -y -q -p "$work/$tool" --override-channels -c conda-forge "geos=$pinned" >>"$log" 2>&1 &&
        adopt "$work/$tool" && return
    fi
  done
  return 1
}

from_brew() {
  have brew || return 1
  say "getting GEOS from Homebrew"
  brew install geos >>"$log" 2>&1 && PKG_CONFIG_PATH=$(brew --prefix geos)/lib/pkgconfig from_system
}

from_apt() {
  have apt-cache || return 1
  local offered
  offered=$(LC_ALL=C apt-cache policy libgeos-dev | awk '$1 == "Candidate:" && $2 != "(none)" { print $2 }')
  dpkg --compare-versions "${offered:-0}" ge $least || return 1
  say "getting GEOS $offered from apt"
  as_root apt-get install -y libgeos-dev >>"$log" 2>&1 && from_system
}

from_source() {
  local tarball=${RHUMB_GEOS_TARBALL:-$work/geos.tar.bz2} sum=(sha256sum)
  have cmake && have "${CXX:-c++}" || return 1
  have sha256sum || sum=(shasum -a 256)
  [ -f "$tarball" ] || curl -fsSL --connect-timeout 20 -o "$tarball" "$release_url" 2>>"$log" || return 1
  [ "$("${sum[@]}" <"$tarball" | cut -d' ' -f1)" = $release_sha256 ] ||
    die "$tarball is not the GEOS $pinned release (its SHA-256 differs): download $release_url again"
  say "building GEOS $pinned from source, which takes several minutes"
  {
    tar -xjf "$tarball" -C "$work" &&
      cmake -S "$work/geos-$pinned" -B "$work/build" -DCMAKE_BUILD_TYPE=Release -DBUILD_TESTING=OFF \
        -DCMAKE_INSTALL_PREFIX="$work/built" -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_RPATH="$prefix/lib" \
        -DCMAKE_INSTALL_NAME_DIR="$prefix/lib" &&
      cmake --build "$work/build" --parallel "$(getconf _NPROCESSORS_ONLN)" &&
      cmake --install "$work/build"
  } >>"$log" 2>&1 && adopt "$work/built"
}

needs_root=false
case ${1:-} in
  '')
    prefix=${RHUMB_GEOS_PREFIX:-${XDG_CACHE_HOME:-$HOME/.cache}/rhumb/geos-$pinned}
    pc_folder=$prefix/lib/pkgconfig
    ;;
  --system)
    prefix=${RHUMB_GEOS_PREFIX:-/usr/local/lib/rhumb/geos-$pinned}
    pc_folder=/usr/local/share/pkgconfig
    [ -w /usr/local/lib ] && [ -w /usr/local/share ] || needs_root=true
    ;;
  *) die "usage: $0 [--system]" ;;
esac

have "${compiler[0]}" ||
  die "no C compiler (${compiler[0]}): run 'apt-get install build-essential' or 'xcode-select --install', or set CC"
have pkg-config || die "no pkg-config: run 'apt-get install pkg-config' or 'brew install pkgconf'"

work=$(mktemp -d)
log=$work/log
trap 'rm -rf "$work"' EXIT
: >"$log"

install() {
  local source
  for source in ${RHUMB_GEOS_FROM:-system conda brew apt source}; do
    declare -F "from_$source" >/dev/null || die "RHUMB_GEOS_FROM names '$source': use system, conda, brew, apt or source"
    "from_$source" && return
  done
  local found details=""
  found=$(pkg-config --modversion geos 2>/dev/null || echo none)
  [ ! -s "$log" ] || details=" (details: $(kept=$(mktemp) && cp "$log" "$kept" && echo "$kept"))"
  die "GEOS $least or newer is needed (found: $found): install micromamba, or cmake, curl and a C++ compiler, and run this again$details"
}

works "$pc_folder/geos.pc" || install
if [ -n "${1:-}" ] && ! pkg-config --atleast-version=$least geos; then
  die "pkg-config finds an older GEOS first: put $pc_folder at the front of PKG_CONFIG_PATH"
fi
echo "$pc_folder"
