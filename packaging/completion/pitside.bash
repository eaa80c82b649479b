# shellcheck shell=bash
# Completion for bash. Where pitside offers nothing, file names are completed.
_pitside() {
    mapfile -t COMPREPLY < <(command "${1/#\~/$HOME}" complete "${COMP_LINE:0:COMP_POINT}" 2>/dev/null | cut -f1)
}
complete -o default -F _pitside pitside
