# shellcheck shell=bash
# Shared by ./run and the scripts, which source it from the root of the checkout.

JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
export CMAKE_BUILD_PARALLEL_LEVEL=$JOBS CTEST_PARALLEL_LEVEL=$JOBS CMAKE_GENERATOR=Ninja

# Debian's Python packages serve only Debian's Python, which need not be first on the path.
if [[ -z ${IFC_PYTHON:-} ]]; then
  IFC_PYTHON=python3
  if [[ -f /etc/debian_version ]]; then IFC_PYTHON=/usr/bin/python3; fi
fi
export IFC_PYTHON

need() {
  bash scripts/packages.sh "$@" || return
  if command -v ccache >/dev/null; then export CMAKE_CXX_COMPILER_LAUNCHER=ccache; fi
}

need_node() {
  need node
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
  fi
  if ! node -e 'process.exit(process.getBuiltinModule ? 0 : 1)'; then
    export NODE_OPTIONS="--require \"$PWD/scripts/node18.cjs\" ${NODE_OPTIONS:-}"
  fi
}

# Lists the checkout's files, committed or not, that match the patterns.
sources() {
  git ls-files --cached --others --exclude-standard --deduplicate -- "$@" |
    while read -r file; do if [[ -f $file ]]; then echo "$file"; fi; done
}

# run_ruff check|format
run_ruff() {
  need_node
  sources '*.py' | xargs node scripts/ruff.mjs "$1"
}

# Every script configures through here, so that none can lack a package of its preset.
configure_preset() {
  need core native "$1"
  cmake --preset "$1" --log-level=WARNING >/dev/null
}

# build_preset PRESET [TARGET...]
build_preset() {
  local preset=$1
  shift
  configure_preset "$preset"
  cmake --build --preset "$preset" ${1:+--target "$@"}
}

build_package() {
  need core wasm node
  need_node
  npm run --silent build
}

# The command embeds the package's report page, so the package goes first.
build_product() {
  need core native wasm node
  build_package
  build_preset default ifc_command
}
