#!/usr/bin/env bash
# Installs what is missing, and tests record, serve and watch with third-party programs.
# Builds the program, unless TRACELORE names one.
set -euo pipefail
cd "$(dirname "$0")/.."

if [[ -z ${TRACELORE:-} ]]; then scripts/build.sh; fi
export TRACELORE=${TRACELORE:-$PWD/build/tracelore}
scripts/install-packages.sh clients
npm install --prefix tests/clients --loglevel error

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
"$TRACELORE" learn examples/shop-api.har.gz -o "$scratch/shop.yaml" >/dev/null
with_shop() { "$TRACELORE" serve "$scratch/shop.yaml" -- "$@"; }

with_shop java -cp 'tests/clients/node_modules/wiremock/build/*' tests/clients/WireMockClientTest.java
with_shop node --test tests/clients/wiremock-clients.test.js
with_shop node --test tests/clients/http2.test.js

with_shop node --test examples/recipes/shop.test.mjs
# Debian's pytest belongs to Debian's Python, which need not be the first on the PATH.
with_shop /usr/bin/python3 -B -m pytest --quiet -p no:cacheprovider examples/recipes
junit=$(printf '%s:' /usr/share/java/{junit-{jupiter,platform}-*,opentest4j*,apiguardian-api,picocli}.jar)
javac -cp "$junit" -d "$scratch" examples/recipes/ShopTest.java
with_shop java -cp "$junit$scratch" org.junit.platform.console.ConsoleLauncher \
  --select-class ShopTest --fail-if-no-tests --disable-banner --details summary

node --test tests/clients/wiremock-folder.test.js
node --test tests/clients/recorders.test.js
node --test tests/clients/real-service.test.js
node --test tests/clients/upgrade.test.js
node --test tests/clients/grpc-stand-in.test.js tests/clients/streams.test.js

node --test tests/clients/exporters.test.js
node --test tests/clients/grpc.test.js
node --test tests/clients/alertmanager.test.js
examples/live/run.sh
echo "clients: all passed"
