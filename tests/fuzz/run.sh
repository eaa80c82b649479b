#!/usr/bin/env bash
# Runs one fuzzer: run.sh PROGRAM DICTIONARY. Its corpus, its log and any failing input are kept beside the program.
set -euo pipefail

program=$1
flags=(-max_len=4096 -len_control=10 -timeout=120 -close_fd_mask=3 -print_funcs=0 -artifact_prefix="$program-")
[[ ! -e $2 ]] || flags+=(-dict="$2")
if [[ -v PITSIDE_LONG ]]; then
    flags+=(-max_total_time=600)
    corpus=$program.corpus
else
    # From the seeds alone, as a grown corpus takes longer than this to load.
    flags+=(-max_total_time=2 -seed=1)
    corpus=$program.short
    rm -rf "$corpus"
fi
mkdir -p "$corpus"

# Some targets write files for each input.
TMPDIR=$(mktemp -d -p /dev/shm)
export TMPDIR
trap 'rm -rf "$TMPDIR"' EXIT

if "$program" "${flags[@]}" "$corpus" 2>"$program.log"; then
    tail -n 1 "$program.log"
else
    tail -n 60 "$program.log"
    exit 1
fi
