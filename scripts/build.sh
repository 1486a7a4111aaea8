#!/usr/bin/env bash
# Installs what is missing, and builds build/tracelore.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/install-packages.sh build
cmake -S . -B build -G Ninja --log-level=WARNING -DTRACELORE_STRICT=OFF
cmake --build build --target tracelore --parallel "$(nproc)"
