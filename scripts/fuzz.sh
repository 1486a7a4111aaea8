#!/usr/bin/env bash
# fuzz.sh SECONDS [TARGET...]: fuzzes each target for so long, with libFuzzer and sanitizers.
# What it finds lands in build-fuzz/found. Once mended, it belongs in fuzz/cases/TARGET.
set -euo pipefail
cd "$(dirname "$0")/.."

seconds=${1:?usage: $0 SECONDS [TARGET...]}
shift
if (($# == 0)); then set -- fuzz/cases/*; fi
scripts/install-packages.sh build test fuzz
cmake -S . -B build-fuzz -G Ninja --log-level=WARNING -DTRACELORE_TESTS=ON -DTRACELORE_STRICT=ON \
  -DCMAKE_CXX_COMPILER=clang++-16 -DTRACELORE_SANITIZE=address,undefined,fuzzer-no-link
cmake --build build-fuzz --target fuzz --parallel "$(nproc)"

for target in "${@##*/}"; do
  mkdir -p build-fuzz/{found,"corpus/$target"}
  ASAN_OPTIONS=malloc_context_size=0 FUZZ_TARGET=$target \
    build-fuzz/fuzz -max_total_time="$seconds" -max_len=8192 -timeout=10 \
    -artifact_prefix="build-fuzz/found/$target-" "build-fuzz/corpus/$target" "fuzz/cases/$target"
done
