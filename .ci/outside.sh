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

# Programs that must print CPython's answer, and others that may be refused but must not print another.
for options in "" --target=bf "--target=bf --contest" --target=whitespace --target=click4; do
  read -ra words <<<"$options"
  "$outside/tools/suite.py" "$outside"/faults/answer/*.py "${words[@]}" >"$scratch/answers"
  "$outside/tools/suite.py" "$outside"/faults/answer_or_refuse/*.py "${words[@]}" >"$scratch/others"
  echo "faults $options: $(tail -n 1 "$scratch/answers")"
  # A cartridge is too small for the code of some, and for the data of one.
  allowed='\tright\t|click4 holds'
  [ "$options" != --target=click4 ] || allowed+='|big_concat.py\tstopped'
  if grep -P '\t' "$scratch/answers" | grep -vP "$allowed" || grep -P '\t(wrong|slow|crashed)\t' "$scratch/others"; then
    exit 1
  fi
done
for target in bf whitespace click4; do
  [ "$(nzc run "$outside/faults/ackermann.nzasm" --target=$target <<<"2 6")" = 15 ]
done

# Games in plain Python, which must fit as native code without giving anything up.
for game in "$outside"/games/*.nz; do
  nzc "$game" --target=click4 -o "$scratch/game.png" 2>&1 | cmp - /dev/null
  tools/fuzz/compare_game.py "$game" | grep ': agrees:'
done
