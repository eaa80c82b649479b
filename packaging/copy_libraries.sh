#!/usr/bin/env bash
# copy_libraries.sh PROGRAM LIBRARIES NOTICES [SKIP]: copies each shared library that PROGRAM loads into LIBRARIES, but
# for those whose name matches the regular expression SKIP. NOTICES gets each one's licence, and a list of versions.
set -euo pipefail
program=$1 libraries=$2 notices=$3 skip=${4:-^$}

mkdir -p "$libraries" "$notices"
patterns=()
while read -r name _ path _; do
    [[ ! $name =~ $skip ]] || continue
    install -m 644 "$path" "$libraries/$name"
    # dpkg may know it under /lib or /usr/lib.
    path=$(realpath "$path")
    patterns+=("*${path#/usr}")
done < <(ldd "$program" | grep ' => ')

mapfile -t packages < <(dpkg-query --search "${patterns[@]}" | cut -d' ' -f1 | sed 's/:$//' | sort -u)
dpkg-query --show "${packages[@]}" >"$notices/versions.tsv"
for package in "${packages[@]%:*}"; do
    install -D -m 644 "/usr/share/doc/$package/copyright" "$notices/$package/copyright"
done
cp -r /usr/share/common-licenses "$notices"
