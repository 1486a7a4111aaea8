#!/bin/sh
# Starts the program with the C library that it was built with, whichever the system has.
set -eu
home=$(dirname "$(dirname "$(readlink -f "$0")")")

# Its OpenSSL looks for the system's authorities only where Debian keeps them.
if [ ! -d /usr/lib/ssl/certs ] && [ -z "${SSL_CERT_FILE:-}" ]; then
  for file in /etc/ssl/certs/ca-certificates.crt /etc/pki/tls/certs/ca-bundle.crt /etc/ssl/ca-bundle.pem; do
    if [ -r "$file" ]; then export SSL_CERT_FILE="$file"; fi
  done
fi
exec "$home/lib/tracelore/ld.so" --library-path "$home/lib/tracelore" "$home/libexec/tracelore" "$@"
