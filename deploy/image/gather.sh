#!/usr/bin/env bash
# gather.sh PROGRAM FOLDER: lays out all the files of the image in FOLDER, from this Debian or Ubuntu system.
set -euo pipefail
program=$1 root=$2/root
checkout=$(dirname "${BASH_SOURCE[0]}")/../..

mkdir -p "$root"/{etc,usr/bin,usr/lib/ssl,var/lib} "$2/volume/pitside"
strip -o "$root/usr/bin/pitside" "$program"
install -D -m 644 "$checkout/LICENSE" "$root/usr/share/doc/pitside/copyright"
"$checkout/packaging/copy_libraries.sh" "$program" "$root/usr/lib" "$root/usr/share/doc"
loader=$(readelf --program-headers "$program" | sed -n 's/.*interpreter: \(.*\)]/\1/p')
install -D "$loader" "$root$loader"

# libcurl looks for the first, and OpenSSL for the second.
install -D -m 644 {,"$root"}/etc/ssl/certs/ca-certificates.crt
ln -s /etc/ssl/certs/ca-certificates.crt "$root/usr/lib/ssl/cert.pem"

echo 'pitside:x:65532:65532::/var/lib/pitside:/nonexistent' >"$root/etc/passwd"
echo 'pitside:x:65532:' >"$root/etc/group"
echo 'hosts: files dns' >"$root/etc/nsswitch.conf"
