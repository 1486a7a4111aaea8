#!/usr/bin/env bash
# Installs what is missing, builds, and runs all tests.
# With --sanitize, runs the unit tests under AddressSanitizer and UBSan instead.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  "") folder=build sanitize=OFF target=all selection=() ;;
  --sanitize) folder=build-sanitize sanitize=ON target=unit_tests selection=(--label-regex unit) ;;
  *) echo "usage: $0 [--sanitize]" >&2; exit 2 ;;
esac

scripts/install-packages.sh build test
cmake -S . -B $folder -G Ninja --log-level=WARNING -DTRACELORE_TESTS=ON -DTRACELORE_SANITIZE=$sanitize
cmake --build $folder --target $target --parallel "$(nproc)"
ctest --test-dir $folder --output-on-failure --parallel "$(nproc)" "${selection[@]}"
