#!/usr/bin/env bash
# outside.sh FOLDER: checks against files that are not ours to keep in the repository.
set -euo pipefail

outside=$1 scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
PATH=$PWD/build:$PATH

for source in "$outside"/bench/ports/*.{nazuki,nzasm}; do
  name=$(basename "${source%.*}")
  PYTHONPATH=tools/bench python3 -c "import inputs, sys; sys.stdout.buffer.write(inputs.input_for('$name', False))" >"$scratch/in"
  nzc run "$source" --target=bf <"$scratch/in" | cmp - <(python3 "tools/bench/programs/$name.nz" <"$scratch/in")
done

carts=$outside/click4/carts
nzc "$carts/default.click4" --background="$carts/default_bg.png" -o "$scratch/default.png"
cmp <(nzc disasm "$scratch/default.png") <(nzc disasm "$carts/default.png")
