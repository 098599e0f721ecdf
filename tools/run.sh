#!/usr/bin/env bash
# Builds nzc, then runs it with the arguments given, or else runs an example on both targets.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

build build nzc
[ $# -eq 0 ] || exec "$root/build/nzc" "$@"
for target in bf click4; do
  echo "examples/primes.nz on $target:"
  echo 50 | "$root/build/nzc" run "$root/examples/primes.nz" --target="$target"
done
