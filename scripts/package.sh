#!/usr/bin/env bash
# Builds a Debian package, a tarball, a Python wheel and an npm package in build/packages.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/bundle.sh
scripts/install-packages.sh package
cpack --config build/CPackConfig.cmake -B build/packages
