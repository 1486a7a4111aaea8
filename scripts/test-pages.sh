#!/usr/bin/env bash
# Installs what is missing, and drives both pages in Chromium, or with --firefox in Debian's firefox-esr.
# Builds the program, unless TRACELORE names one. SCREENSHOTS names a folder for a picture of each view in Chromium.
set -euo pipefail
cd "$(dirname "$0")/.."

case ${1:-} in
  "") export PAGES_BROWSER=chromium; purpose=pages ;;
  --firefox) export PAGES_BROWSER=firefox; purpose=firefox ;;
  *) echo "usage: $0 [--firefox]" >&2; exit 2 ;;
esac

if [[ -z ${TRACELORE:-} ]]; then scripts/build.sh; fi
export TRACELORE=${TRACELORE:-$PWD/build/tracelore}
scripts/install-packages.sh "$purpose"
npm install --prefix tests/clients --loglevel error
node --test tests/clients/pages/*.test.js
