#!/usr/bin/env bash
# Usage: test.sh [STAGE...]
# Runs the stages named, or all. One that fails does not stop the rest.
# shellcheck disable=SC2317  # The stages are called by name.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

STAGES=(format scripts package typescript native consumers browser sanitizers tidy)

stage_format() {
  sources '*.cpp' '*.hpp' | xargs clang-format --dry-run --Werror
}

stage_scripts() {
  sources run .ci/run '*.sh' | xargs shellcheck --external-sources
  run_ruff check
  # One folder at a time: each holds scripts that import their neighbours.
  sources '*.py' ':!tests' | xargs dirname | sort -u | xargs -n 1 mypy
}

stage_package() {
  build_package
}

stage_typescript() {
  need_node
  npm run --silent lint
}

stage_native() {
  build_preset test
  ctest --preset test
}

stage_consumers() {
  bash tests/consumers.sh
}

stage_browser() {
  need_node
  npm test --silent
}

stage_sanitizers() {
  build_preset sanitize
  ctest --preset sanitize
}

stage_tidy() {
  bash scripts/tidy.sh
}

run_stage() {
  (
    set -e
    "stage_$1"
  ) 2>&1
}

if [[ ${1:-} == --list ]]; then
  printf '%s\n' "${STAGES[@]}"
  exit
fi
(($# > 0)) || set -- "${STAGES[@]}"
for stage in "$@"; do
  if ! declare -F "stage_$stage" >/dev/null; then
    echo "There is no stage \"$stage\". The stages are: ${STAGES[*]}" >&2
    exit 2
  fi
done

need core command wasm test lint

export OPENBLAS_NUM_THREADS=1
timing=$(mktemp)
trap 'rm -f "$timing"' EXIT
TIMEFORMAT='in %0R s (%0U s user, %0S s system)'
summary=()
failed=0
for stage in "$@"; do
  printf '\n== %s\n' "$stage"
  # A stage runs as a plain command, because "set -e" has no effect inside a condition.
  set +e
  { time run_stage "$stage"; } 2>"$timing"
  status=$?
  set -e
  result=passed
  if ((status != 0)); then result=FAILED failed=$((failed + 1)); fi
  summary+=("$(printf '%-11s %s %s' "$stage" "$result" "$(<"$timing")")")
  echo "${summary[${#summary[@]} - 1]}"
done

printf '\n'
printf '%s\n' "${summary[@]}"
echo "$(($# - failed)) passed, $failed failed"
((failed == 0))
