#!/usr/bin/env bash
# Builds a Python wheel and an npm package in build/packages. Each carries the program with all of
# its libraries, those of C too, so that it runs on older systems than this one.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/build.sh
scripts/install-packages.sh bundle
cmake --build build --target manual_{man,bash,zsh,fish} >/dev/null
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
packages=$PWD/build/packages
mkdir -p "$packages"
rm -f "$packages"/tracelore-*.{whl,tgz}
version=$(build/tracelore --version | sed -n '1s/^tracelore //p')

bundle=$stage/bundle
cmake --install build --prefix "$bundle" --strip >/dev/null
mkdir -p "$bundle"/{libexec,lib/tracelore}
mv "$bundle/bin/tracelore" "$bundle/libexec"
cp packaging/launcher.sh "$bundle/bin/tracelore"
mapfile -t libraries < <(ldd build/tracelore | awk '$2 == "=>" { print $3 }')
cp "${libraries[@]}" "$bundle/lib/tracelore"
cp "$(ldd build/tracelore | awk '$1 ~ /^\// { print $1 }')" "$bundle/lib/tracelore/ld.so"
cp -r "/usr/lib/$(c++ -print-multiarch)/gconv" "$bundle/lib/tracelore"
for package in libc6 libstdc++6 libbz2-1.0; do
  cp "/usr/share/doc/$package/copyright" "$bundle/share/doc/tracelore/licences/$package.txt"
done

info=$stage/wheel/tracelore-$version.dist-info
mkdir -p "$info" "$stage/wheel/tracelore"
cp -r packaging/python/tracelore/{*.py,py.typed} "$bundle" "$stage/wheel/tracelore"
cp packaging/python/entry_points.txt LICENSE "$info"
cat >"$info/METADATA" <<END
Metadata-Version: 2.1
Name: tracelore
Version: $version
Summary: $(node -p 'require("./packaging/node/package.json").description')
License: MIT
Requires-Python: >=3.9
END
cat >"$info/WHEEL" <<END
Wheel-Version: 1.0
Generator: tracelore
Root-Is-Purelib: false
Tag: py3-none-linux_$(uname -m)
END
/usr/bin/python3 -m wheel pack "$stage/wheel" --dest-dir "$packages" >/dev/null

cp -r packaging/node "$stage/npm"
cp -r "$bundle" LICENSE "$stage/npm"
cd "$stage/npm"
npm pkg set "version=$version" "cpu[0]=$(node -p process.arch)"
npm pack --loglevel error --pack-destination "$packages" >/dev/null
ls "$packages"/tracelore-*.{whl,tgz}
