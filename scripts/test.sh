#!/usr/bin/env bash
# Usage: test.sh [STAGE...]
# Runs the stages named, or all but those of ONLY_BY_NAME. One that fails does not stop the rest.
# shellcheck disable=SC2317  # The stages are called by name.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/common.sh

STAGES=(tidy format scripts presets readme package sanitizers typescript native instruction-sets
  consumers browser)
ONLY_BY_NAME=(threads wheel)
# Among other stages these run in the background, on the cores that those leave idle.
BACKGROUND=(tidy sanitizers)

# Each stage builds what it needs, so it can run alone. Only the package is slow to find up to date.
build_package_once() {
  if [[ ! -e $results/package.built ]]; then
    build_package
    touch "$results/package.built"
  fi
}

# build_all PRESET. The command embeds the package's report page.
build_all() {
  build_package_once
  build_preset "$1"
}

stage_format() {
  sources '*.cpp' '*.hpp' | xargs clang-format --dry-run --Werror
}

stage_scripts() {
  sources run .ci/run '*.sh' | xargs shellcheck --external-sources
  run_ruff check
  # One folder at a time: each holds scripts that import their neighbours.
  sources '*.py' ':!tests' | xargs dirname | sort -u | xargs -n 1 mypy
}

stage_presets() {
  "$IFC_PYTHON" -B tests/presets.py
}

stage_readme() {
  "$IFC_PYTHON" benchmarks/readme/readme.py --check
}

stage_package() {
  build_package_once
}

stage_typescript() {
  build_package_once
  need_node
  npm run --silent lint
}

stage_native() {
  build_all test
  ctest --preset test
}

# The native stage ran on the widest instruction set; this one runs on each narrower one.
stage_instruction-sets() {
  build_all test
  if grep -qsw avx512dq /proc/cpuinfo; then ctest --preset avx2; fi
  if grep -qsw avx2 /proc/cpuinfo; then
    ctest --preset sse2
  else
    echo "There is no narrower instruction set to force on this system."
  fi
}

stage_consumers() {
  build_all test
  bash tests/consumers.sh
}

stage_browser() {
  build_all test
  need_node
  npm test --silent
}

stage_sanitizers() {
  build_all sanitize
  ctest --preset sanitize
}

stage_tidy() {
  bash scripts/tidy.sh
}

stage_threads() {
  build_all test
  bash scripts/repeat-threaded.sh build/bin/test_*
  # Under the sanitizers, 200 rounds of the fits would take half an hour.
  build_preset sanitize test_native
  bash scripts/repeat-threaded.sh build-sanitize/bin/test_native
}

stage_wheel() {
  bash tests/wheel.sh
}

until_failure() {
  (
    set -e
    "$1"
  ) 2>&1
}

# Leaves a line of the summary in $results.
run_stage() {
  local TIMEFORMAT='in %0R s (%0U s user, %0S s system)' result=passed
  printf '\n== %s\n' "$1"
  # A stage runs as a plain command, because "set -e" has no effect inside a condition.
  set +e
  { time until_failure "stage_$1"; } 2>"$results/$1.time"
  # shellcheck disable=SC2181
  (($? == 0)) || result=FAILED
  set -e
  printf '%-16s %s %s\n' "$1" "$result" "$(<"$results/$1.time")" | tee -a "$results/summary"
}

if [[ ${1:-} == --list ]]; then
  printf '%s\n' "${STAGES[@]}" "${ONLY_BY_NAME[@]}"
  exit
fi
(($# > 0)) || set -- "${STAGES[@]}"
for stage in "$@"; do
  if ! declare -F "stage_$stage" >/dev/null; then
    echo "There is no stage \"$stage\". The stages are: ${STAGES[*]} ${ONLY_BY_NAME[*]}" >&2
    exit 2
  fi
done

# All at once, since stages that run side by side cannot both install.
need core native wasm node test sanitize tidy checks

export OPENBLAS_NUM_THREADS=1
results=$(mktemp -d)
trap 'rm -rf "$results"' EXIT
for stage in "$@"; do
  if (($# > 1)) && [[ " ${BACKGROUND[*]} " == *" $stage "* ]]; then
    (
      renice -n 19 -p "$BASHPID" >/dev/null
      run_stage "$stage"
    ) >"$results/$stage.log" &
  else
    run_stage "$stage" | tee "$results/$stage.log"
  fi
done
wait

for stage in "${BACKGROUND[@]}"; do
  if (($# > 1)) && [[ -e $results/$stage.log ]]; then cat "$results/$stage.log"; fi
done
# What failed comes last again, since a viewer may show only the end of a long log.
while read -r stage result _; do
  if (($# > 1)) && [[ $result == FAILED ]]; then
    printf '\n== %s, without the tests that passed\n' "$stage"
    grep -vE '^ *(Start +[0-9]+:|✔|ok [0-9])| Passed +[0-9.]+ sec$' "$results/$stage.log" | tail -n 80
  fi
done <"$results/summary"
printf '\n'
cat "$results/summary"
passed=$(grep -c ' passed ' "$results/summary" || true)
echo "$passed passed, $(($# - passed)) failed"
((passed == $#))
