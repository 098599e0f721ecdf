#!/usr/bin/env bash
# Builds nzc and runs its tests.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"

install_packages python3 beef chromium firefox-esr
build build nzc_tests
ctest --test-dir "$root/build" --parallel "$(nproc)" --output-on-failure
npm --prefix "$root/tools/ide/page" test
