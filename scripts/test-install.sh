#!/usr/bin/env bash
# test-install.sh packages|readme|python|node|bare [RELEASE]: tries the installation in a fresh root of
# Debian 12, or of another release that debootstrap knows. Needs root.
#   python    With only Python and no network, an ordinary user follows the tutorial from the wheel.
#   node      The same with only Node, from the npm package.
#   bare      The program of the npm package runs in a root with BusyBox and no C library.
#   packages  An ordinary user runs both jobs from the tarball, and then from the Debian package.
#   readme    The README's two commands run in a clone of this repository's last commit.
set -euo pipefail
cd "$(dirname "$0")/.."

what=${1:?usage: $0 packages|readme|python|node|bare [RELEASE]}
scripts/install-packages.sh root
mkdir -p build
root=$(mktemp -d "$PWD/build/root.XXXX")
trap 'umount "$root"/{proc,dev/pts} 2>/dev/null || true; rm -rf --one-file-system "$root"' EXIT
if [[ $what == bare ]]; then
  scripts/bundle.sh
  mkdir "$root"/{bin,dev,etc}
  cp /bin/busybox "$root/bin"
  chroot "$root" /bin/busybox --install -s /bin
  touch "$root/dev/null"
  echo '127.0.0.1 localhost' >"$root/etc/hosts"
  tar xzf build/packages/tracelore-*.tgz -C "$root"
  gzip -dc examples/shop-access.log.gz | iconv -t UTF-16 >"$root/utf16.log"
  chroot "$root" sh -ec 'PATH=/package/bundle/bin:/bin
    tracelore demo | grep "10 of 10 answers"
    tracelore localize --encoding utf-16 utf16.log | grep "Slow requests"
    tracelore serve --host localhost /package/bundle/share/tracelore/examples/shop-api.har.gz -- tracelore repair'
  exit
fi

debootstrap --variant=minbase "${2:-bookworm}" "$root" >/dev/null
chmod 755 "$root"
# An installer or a container's runtime would write this.
echo '127.0.0.1 localhost' >"$root/etc/hosts"
mount -t proc proc "$root/proc"
mount -t devpts -o newinstance devpts "$root/dev/pts"
inside() { chroot "$root" env -i PATH=/usr/sbin:/usr/bin HOME=/root DEBIAN_FRONTEND=noninteractive bash -euo pipefail -c "$1"; }

if [[ $what == readme ]]; then
  git clone --quiet "file://$PWD" "$root/root/tracelore"
  inside 'cd ~/tracelore && scripts/demo.sh && scripts/test.sh'
  exit
fi

inside 'useradd --create-home guest'
if [[ $what == python || $what == node ]]; then
  scripts/bundle.sh
  cp build/packages/tracelore-*.{whl,tgz} "$root/tmp"
  only='python3-venv python3-pytest python3-pytest-xdist'
  if [[ $what == node ]]; then only=npm; fi
  inside "apt-get install -y -qq --no-install-recommends $only iproute2 >/dev/null"
  python3 -B scripts/tutorial.py "$what" >"$root/tmp/tutorial.sh"
  inside "unshare --net bash -c \"ip link set lo up && su - guest -c 'PACKAGES=/tmp bash /tmp/tutorial.sh'\""
  exit
fi

scripts/package.sh
cp build/packages/tracelore*.{deb,tar.gz} "$root/tmp"
both_jobs() {
  inside "su - guest -c '$1 demo'" | tee "$root/tmp/demo.txt"
  grep -q 'Fails in payment' "$root/tmp/demo.txt"
  grep -q '10 of 10 answers had' "$root/tmp/demo.txt"
}
inside "su - guest -c 'tar xzf /tmp/tracelore*.tar.gz'"
both_jobs './tracelore-*/bin/tracelore'
inside 'apt-get install -y -qq /tmp/tracelore*.deb >/dev/null'
both_jobs tracelore
echo "install: both packages work"
