#!/usr/bin/env bash
# Installs what is missing, builds, and runs all tests.
# With --sanitize, runs the unit tests under AddressSanitizer and UBSan instead.
# With --threads, runs the tests of concurrent load under ThreadSanitizer.
# With --clang, runs all tests with Clang, with only POSIX, and with the unsigned char of ARM.
set -euo pipefail
cd "$(dirname "$0")/.."

purposes=(build test) options=()
case ${1:-} in
  "") folder=build sanitize=OFF target=all selection=() ;;
  --sanitize) folder=build-sanitize sanitize=address,undefined target=unit_tests
              selection=(--label-regex unit) ;;
  --threads) folder=build-threads sanitize=thread target=tracelore
             selection=(--tests-regex 'test_(isolation|record|threads|watch_events)') ;;
  --clang) folder=build-clang sanitize=OFF target=all selection=() purposes+=(clang)
           options=(-DCMAKE_CXX_COMPILER=clang++-16 -DTRACELORE_PORTABLE=ON
                    -DCMAKE_CXX_FLAGS=-funsigned-char) ;;
  *) echo "usage: $0 [--sanitize | --threads | --clang]" >&2; exit 2 ;;
esac

scripts/install-packages.sh "${purposes[@]}"
cmake -S . -B $folder -G Ninja --log-level=WARNING -DTRACELORE_TESTS=ON -DTRACELORE_STRICT=ON \
  -DTRACELORE_SANITIZE=$sanitize "${options[@]}"
cmake --build $folder --target $target --parallel "$(nproc)"
ctest --test-dir $folder --output-on-failure --parallel "$(nproc)" "${selection[@]}"
