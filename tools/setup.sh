# Sourced by the other scripts: installs Debian packages that are missing, and builds.
# shellcheck shell=bash

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

install_packages() {
  local missing=() package as_root=()
  for package in "$@"; do
    dpkg-query -W -f '${Status}' "$package" 2>/dev/null | grep -q 'ok installed' || missing+=("$package")
  done
  [ ${#missing[@]} -gt 0 ] || return 0
  [ "$(id -u)" = 0 ] || as_root=(sudo)
  echo "Installing ${missing[*]}" >&2
  "${as_root[@]}" apt-get update >&2
  "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y --no-install-recommends "${missing[@]}" >&2
}

# build FOLDER TARGET [cmake options]
build() {
  install_packages g++ make cmake llvm-dev libboost-dev libboost-test-dev libgif-dev liblodepng-dev libasmjit-dev libmimalloc-dev libcpp-httplib-dev nlohmann-json3-dev pkg-config
  command -v npm >/dev/null || install_packages npm
  cmake -S "$root" -B "$root/$1" "${@:3}" >/dev/null
  cmake --build "$root/$1" --parallel "$(nproc)" --target "$2" >&2
}
