#!/usr/bin/env bash
# Installs the Debian or Ubuntu packages that are missing for the given purposes:
# build, test, clients, pages, firefox, fuzz, bundle, package, root, example, lint, bench, clang, arm.
# With --list first, only names the packages of these purposes.
set -euo pipefail

only_lists=false
if [[ ${1:-} == --list ]]; then only_lists=true; shift; fi

# Debian 12's default Boost is older than the 1.81 that it also carries.
boost=libboost-dev
if grep -qs '^12' /etc/debian_version; then boost=libboost1.81-dev; fi

wanted=()
# For programs that often come from elsewhere than the distribution.
want_unless_found() { command -v "$1" >/dev/null || wanted+=("$2"); }
want_node() { want_unless_found node nodejs; want_unless_found npm npm; }

for purpose in "$@"; do
  case $purpose in
    build) wanted+=(cmake esbuild g++ ninja-build pkg-config python3 "$boost" libabsl-dev libcli11-dev libcsv-dev
                    libfmt-dev libmd-dev libmimalloc-dev libpugixml-dev libre2-dev libsimdjson-dev
                    liburiparser-dev libprotozero-dev libyaml-cpp-dev libzstd-dev nlohmann-json3-dev
                    zlib1g-dev libbrotli-dev libnghttp2-dev libsqlite3-dev libssl-dev
                    libcadical-dev libeigen3-dev libyaml-dev libzip-dev libprotobuf-dev libprotoc-dev libwslay-dev) ;;
    test) wanted+=(curl graphviz haproxy libgmock-dev libgtest-dev librapidcheck-dev nginx-light openssl python3 zstd) ;;
    clients) wanted+=(junit5 prometheus-alertmanager python3-pip python3-pytest python3-pytest-xdist python3-vcr python3-venv ruby-vcr ruby-webmock)
             want_node; want_unless_found javac default-jdk-headless ;;
    pages) wanted+=(fonts-dejavu-core); want_node; want_unless_found chromium chromium ;;
    firefox) wanted+=(fonts-dejavu-core); want_node; want_unless_found firefox-esr firefox-esr ;;
    fuzz) wanted+=(clang-16 libclang-rt-16-dev) ;;
    clang) wanted+=(clang-16) ;;
    arm) wanted+=(g++-aarch64-linux-gnu qemu-user) ;;
    bundle) wanted+=(python3-wheel); want_node ;;
    package) wanted+=(dpkg-dev file) ;;
    root) wanted+=(busybox-static debootstrap git) ;;
    example) wanted+=(haproxy); want_node ;;
    lint) wanted+=(clang-format-16 clang-tidy-16 git mypy shellcheck universal-ctags); want_node ;;
    bench) wanted+=(nginx-light python3 python3-jsonschema python3-matplotlib python3-yaml weka wrk
                    etcd-server protobuf-compiler python3-etcd3 python3-grpcio) ;;
    *) echo "$0: '$purpose' is not one of build, test, clients, pages, firefox, fuzz, bundle, package, root, example, lint, bench, clang, arm" >&2; exit 2 ;;
  esac
done
if $only_lists; then printf '%s\n' "${wanted[@]}"; exit 0; fi

if ! command -v apt-get >/dev/null; then
  echo "There is no apt-get here. Assuming that you installed the likes of: ${wanted[*]}" >&2
  exit 0
fi

missing=()
for package in "${wanted[@]}"; do
  status=$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null || true)
  if [[ $status != installed ]]; then missing+=("$package"); fi
done
if ((${#missing[@]} == 0)); then exit 0; fi

as_root=(env DEBIAN_FRONTEND=noninteractive)
if ((EUID != 0)); then as_root=(sudo "${as_root[@]}"); fi
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
