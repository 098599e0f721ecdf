#!/usr/bin/env bash
# Runs the linters and type checkers.
set -euo pipefail
# shellcheck source=tools/setup.sh
source "$(dirname "$0")/setup.sh"
cd "$root"

install_packages clang clang-format clang-tidy shellcheck mypy pyflakes3
git ls-files '*.cpp' '*.h' | xargs clang-format --dry-run --Werror
git ls-files '*.sh' '*.bash' '.ci/run' '.ci/*.sh' | xargs shellcheck -x
git ls-files 'tools/*.py' 'tests/debugger/*.py' 'tests/python/*.py' | xargs pyflakes3
git ls-files 'tools/*.py' 'tests/debugger/*.py' 'tests/python/*.py' | xargs mypy --strict --cache-dir build-lint/mypy
# The embedded files must exist, and Clang cannot read GCC's precompiled headers.
build build-lint nzc_embedded -DCMAKE_CXX_COMPILER=clang++ -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON
npm --prefix tools/ide/page run --silent lint
node_tools=$root/tools/ide/page
"$node_tools/node_modules/.bin/tsc" --project tools/player
"$node_tools/node_modules/.bin/eslint" --config "$node_tools/eslint.config.js" tools/player tests/player
run-clang-tidy -quiet -p build-lint -j "$(nproc)" >build-lint/tidy.log 2>&1 || { grep -A3 'error:' build-lint/tidy.log; exit 1; }
