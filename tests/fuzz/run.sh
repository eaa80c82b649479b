#!/usr/bin/env bash
# Runs one fuzzer: run.sh PROGRAM DICTIONARY. Its corpus, its log and any failing input are kept beside the program.
set -euo pipefail

program=$1
flags=(-max_len=2048 -len_control=10 -timeout=20 -artifact_prefix="$program-")
[[ ! -e $2 ]] || flags+=(-dict="$2")
if [[ -v PITSIDE_LONG ]]; then
    flags+=(-max_total_time=600)
else
    flags+=(-max_total_time=4 -seed=1)
fi

mkdir -p "$program.corpus"
if "$program" "${flags[@]}" "$program.corpus" 2>"$program.log"; then
    tail -n 1 "$program.log"
else
    tail -n 60 "$program.log"
    exit 1
fi
