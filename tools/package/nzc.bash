# shellcheck shell=bash
# The options come from nzc itself, so those of a new target complete too.
_nzc() {
  local word=${COMP_WORDS[COMP_CWORD]} line=${COMP_LINE:0:COMP_POINT} choices=
  local whole=${line##* }
  case $whole in
    --target=*) choices=$(nzc targets | cut -d' ' -f1) word=${whole#*=} ;;
    --*=*) choices=$(nzc --help | grep -o -- "${whole%%=*}=[^ ]*|[^ ]*" | cut -d= -f2 | tr '|' ' ') word=${whole#*=} ;;
    -*) choices=$(nzc --help | grep -o -- '^  --[a-z-]*') ;;
    *) [ "$COMP_CWORD" != 1 ] || choices="run test check disasm ide targets module" ;;
  esac
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word"; [[ -n $choices && $whole == -* ]] || compgen -f -- "$word")
}
complete -o filenames -F _nzc nzc
