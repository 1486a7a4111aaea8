#!/usr/bin/env bash
# Installs what is missing, builds the program and runs its demo.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh >&2
build/tracelore demo
