#!/usr/bin/env bash
# check.sh BUILD COMPILER: installs into a scratch folder, and uses the command and the libraries from there.
set -euo pipefail

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cmake --install "$1" --prefix "$scratch/nzc" >/dev/null
cp -r "$(dirname "$0")" "$scratch/outside"
cd "$scratch"
echo 'print(sorted([3, 1, 2]))' >sort.nz
[ "$(nzc/bin/nzc run sort.nz --target=bf)" = "[1, 2, 3]" ]
echo 'from click4 import random; print(random(), random())' >game.nz
[ "$(PYTHONPATH=nzc/lib/python3/dist-packages python3 game.nz)" = "$(nzc/bin/nzc run game.nz --target=click4)" ]
cmake -S outside -B build -DCMAKE_PREFIX_PATH="$scratch/nzc" -DCMAKE_CXX_COMPILER="$2" >/dev/null
cmake --build build
[ "$(build/outside)" = 42 ]
