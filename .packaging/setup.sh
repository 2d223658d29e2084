# shellcheck shell=bash
# Sourced by the scripts that build the project. All that it prints goes to standard error.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

build_packages=(g++ cmake ninja-build libboost-dev libcsv-dev libfmt-dev libtbb-dev
  libtomlplusplus-dev libutf8proc-dev libxml2-dev nlohmann-json3-dev robin-map-dev doctest-dev graphviz toulbar2)

# Installs those of the Debian packages that are missing.
install_packages() {
  local package missing=() as_root=()
  if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. If the build fails, install your system's versions of: $*"
    return
  fi
  for package; do
    [[ $(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] || missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || as_root=(sudo)
  echo "Installing ${missing[*]}"
  "${as_root[@]}" apt-get update -qq
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"
} >&2

# The last release. Its manual's commands and programs must still run.
# shellcheck disable=SC2034
released=bfe5845

# conda_prefix PACKAGE...: installs them together from conda-forge, once, and prints where.
conda_prefix() {
  local package prefix=${XDG_CACHE_HOME:-$HOME/.cache}/mallownet/$1
  for package; do
    compgen -G "$prefix/conda-meta/$package-[0-9]*.json" >/dev/null ||
      micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge "$@" >&2
  done
  echo "$prefix"
}

# configure FOLDER [CMAKE OPTION]...
configure() {
  local folder=$root/$1 generator=()
  shift
  [[ -f $folder/cmake_install.cmake && $# == 0 ]] && return
  [[ ! -f $folder/CMakeCache.txt ]] && command -v ninja >/dev/null && generator=(-G Ninja)
  cmake -S "$root" -B "$folder" "${generator[@]}" --log-level=WARNING "$@"
} >&2

# build FOLDER TARGET...
build() {
  cmake --build "$root/$1" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}" \
    --target "${@:2}" | sed -u '/^ninja: no work to do/d; /Re-checking globbed directories/d'
  return "${PIPESTATUS[0]}"
} >&2

# One build with clang serves both the sanitized tests and the fuzzers.
configure_sanitized() {
  install_packages "${build_packages[@]}" clang libclang-rt-dev lld
  CC=clang CXX=clang++ LDFLAGS=-fuse-ld=lld configure build-sanitized -DMALLOWNET_SANITIZE=ON -DMALLOWNET_FUZZERS=ON \
    -DCMAKE_BUILD_TYPE=None -DCMAKE_CXX_FLAGS='-gline-tables-only -D_GLIBCXX_ASSERTIONS'
}
