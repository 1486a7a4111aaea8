#!/usr/bin/env bash
# Builds the wheel and the npm package, follows the tutorials with them outside the checkout, and
# tries the fixture of each test runner.
set -euo pipefail
cd "$(dirname "$0")/.."

scripts/bundle.sh
scripts/install-packages.sh clients
npm install --prefix tests/clients --loglevel error
checkout=$PWD
export PACKAGES=$PWD/build/packages
project=$(mktemp -d)
trap 'kill $(jobs -p) 2>/dev/null || true; rm -rf "$project"' EXIT
export XDG_CACHE_HOME=$project/.cache
follow() { bash <(python3 -B "$checkout/scripts/tutorial.py" "$1"); }
follow python
follow node

cp tests/clients/runners/* "$project"
cd "$project"
echo '{}' >package.json
npm install --offline --no-audit --loglevel error "$PACKAGES"/tracelore-*.tgz >/dev/null
ln -s "$checkout/tests/clients/node_modules/vitest" node_modules/
/usr/bin/python3 -m pip install --quiet --no-index --root-user-action ignore --target python "$PACKAGES"/tracelore-*.whl
export PATH=$project/node_modules/.bin:$checkout/tests/clients/node_modules/.bin:$PATH
follow incident
tsc --noEmit --strict --module nodenext typed.mts

junit=$(printf '%s:' /usr/share/java/{junit-{jupiter,platform}-*,opentest4j*,apiguardian-api,picocli}.jar)
javac -Xlint:all,-path -Werror -cp "$junit" -d . OrdersTest.java "$checkout/packaging/junit/Tracelore.java"
port=$(python3 -c 'import socket; print(socket.create_server(("127.0.0.1", 0)).getsockname()[1])')
node "$checkout/examples/tutorial/shop.mjs" "$port" &

try_runner() {
  rm -rf recordings
  TRACELORE_RECORD=http://127.0.0.1:$port "$@" >output 2>&1 || { cat output; return 1; }
  [[ $(find recordings -name '*.har' | wc -l) == 2 ]] || { ls recordings; return 1; }
  "$@" >output 2>&1 || { cat output; return 1; }
  if STRAY=1 "$@" >output 2>&1 || ! grep -q 'Nearest known request: GET /orders/' output; then
    cat output
    return 1
  fi
}
try_runner node --test node.mjs
try_runner jest --testMatch '**/jest.spec.cjs'
try_runner vitest run vitest.spec.mjs
try_runner env PYTHONPATH=python /usr/bin/python3 -m pytest -n 2 -o tracelore_url_env=SHOP_URL orders.py
try_runner java -cp "$junit." org.junit.platform.console.ConsoleLauncher --select-class OrdersTest --fail-if-no-tests
echo "packages: all passed"
