#!/usr/bin/env bash
# Checks format, lint and types. Needs ruff on the PATH.
# With a git revision, runs clang-tidy only on the C++ files that differ from it.
set -euo pipefail
cd "$(dirname "$0")/.."

files() { git ls-files --cached --others --exclude-standard -- "$@"; }

scripts/install-packages.sh build test clients lint
files '*.h' '*.cc' | xargs clang-format-16 --dry-run --Werror
files '*.sh' .ci/run | xargs shellcheck
ruff check --quiet .
ruff format --check --quiet .
npm install --prefix tests/clients --loglevel error >/dev/null
files '*.js' '*.mjs' '*.cjs' ':!web/vendor' | xargs tests/clients/node_modules/.bin/eslint --config tests/clients/eslint.config.js
MYPYPATH=bench/localize mypy --strict --no-error-summary bench/*.py bench/speed/*.py
for folder in .ci scripts bench/fidelity bench/fidelity/recorders{,/services} bench/{cassettes,localize,paper,protocols,suites} \
  examples/tutorial packaging/{spark,python/tracelore}; do
  MYPYPATH=bench:bench/fidelity:bench/fidelity/recorders mypy --strict --no-error-summary "$folder"/*.py
done

python3 -B scripts/overloads.py
cmake -S . -B build/lint -G Ninja --log-level=WARNING -DTRACELORE_TESTS=ON -DTRACELORE_STRICT=ON \
  -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON -DTRACELORE_BATCHES=OFF
if (($# > 0)); then
  # A header is checked through the source file of the same name.
  sources=$({ git diff --name-only "$1" && git ls-files --others --exclude-standard; } |
    sed 's/\.h$/.cc/' | grep -xFf <(files '*.cc') | sort -u || true)
else
  sources=$(files '*.cc')
fi
python3 -B scripts/tidy.py build/lint <<<"$sources"
echo "lint: no findings"
