# shellcheck shell=bash
# Shared by ./run and the scripts, which source it from the root of the checkout.

JOBS=${JOBS:-$(getconf _NPROCESSORS_ONLN)}
export CMAKE_BUILD_PARALLEL_LEVEL=$JOBS CTEST_PARALLEL_LEVEL=$JOBS CMAKE_GENERATOR=Ninja
export PATH=$PATH:$PWD/build-tools/bin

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

# Debian 12 has no Ruff, so it goes into build-tools/.
need_ruff() {
  local version=0.16
  if command -v ruff >/dev/null; then return; fi
  echo "Installing Ruff into build-tools/" >&2
  if command -v micromamba >/dev/null; then
    micromamba create --quiet --yes --prefix "$PWD/build-tools" -c conda-forge "ruff=$version"
  else
    need venv
    "$IFC_PYTHON" -m venv build-tools
    build-tools/bin/pip install --quiet "ruff==$version.*"
  fi
}

need_node_modules() {
  if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    npm ci --ignore-scripts --no-audit --no-fund --loglevel=error
  fi
}

# Lists the checkout's files, committed or not, that match the patterns.
sources() {
  git ls-files --cached --others --exclude-standard --deduplicate -- "$@" |
    while read -r file; do if [[ -f $file ]]; then echo "$file"; fi; done
}

# build_preset PRESET [TARGET...]
build_preset() {
  local preset=$1
  shift
  cmake --preset "$preset" --log-level=WARNING >/dev/null
  cmake --build --preset "$preset" ${1:+--target "$@"}
}

build_package() {
  need_node_modules
  npm run --silent build
}

# The command embeds the package's report page, so the package goes first.
build_product() {
  need core command wasm
  build_package
  build_preset default ifc_command
}
