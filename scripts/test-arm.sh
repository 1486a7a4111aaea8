#!/usr/bin/env bash
# Installs what is missing, cross-builds for 64-bit ARM, and runs both jobs under qemu-user.
# Builds the program for this machine too, to compare with, unless TRACELORE names one.
set -euo pipefail
cd "$(dirname "$0")/.."

folder=$PWD/build/arm
root=$folder/root

# With lists and a status of its own, apt leaves the packages of this machine alone.
unpack_root() {
  rm -rf "$root" "$folder/apt"
  mkdir -p "$root" "$folder"/apt/{lists,archives}/partial
  touch "$folder/apt/status"
  local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
             -o Dir::State="$folder/apt" -o Dir::State::status="$folder/apt/status"
             -o Dir::Cache="$folder/apt")
  "${apt[@]}" update
  "${apt[@]}" install --yes --download-only --no-install-recommends "$@"
  for package in "$folder"/apt/archives/*.deb; do dpkg-deb --extract "$package" "$root"; done
  # An absolute link would lead out of the root.
  find "$root" -type l -lname '/*' | while read -r link; do
    ln --symbolic --force --no-dereference --relative "$root$(readlink "$link")" "$link"
  done
  rm -rf "$folder/apt"
}

scripts/install-packages.sh build arm
mapfile -t libraries < <(scripts/install-packages.sh --list build | grep -e '-dev$')
if [[ $(cat "$root/packages" 2>/dev/null) != "${libraries[*]}" ]]; then
  unpack_root "${libraries[@]}"
  echo "${libraries[*]}" >"$root/packages"
fi

cmake -S . -B "$folder/build" -G Ninja --log-level=WARNING -DTRACELORE_STRICT=ON \
  --toolchain "$PWD/cmake/Arm64Toolchain.cmake"
cmake --build "$folder/build" --target tracelore --parallel "$(nproc)"
if [[ -z ${TRACELORE:-} ]]; then scripts/build.sh; fi

printf '#!/usr/bin/env bash\nexec qemu-aarch64 -L %q %q "$@"\n' "$root" "$folder/build/tracelore" \
  >"$folder/tracelore"
chmod +x "$folder/tracelore"
NATIVE_TRACELORE=$(realpath "${TRACELORE:-build/tracelore}") TRACELORE=$folder/tracelore \
  python3 -B tests/other_processor.py
