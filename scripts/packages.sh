#!/usr/bin/env bash
# Usage: packages.sh GROUP...
# Installs what those groups of packages.txt lack, on Debian and Ubuntu, and lists it elsewhere.
set -euo pipefail

found() {
  local kind=$1 name=$2 folder
  case $kind in
    program) type -P "$name" ;;
    python) "${IFC_PYTHON:-python3}" -c "import importlib.util as u; exit(not u.find_spec('$name'))" ;;
    clang-runtime) compgen -G "$(clang++ -print-resource-dir)/lib/*/libclang_rt.$name*" ;;
    header)
      for folder in /usr /usr/local /opt/homebrew ${CONDA_PREFIX:+"$CONDA_PREFIX"}; do
        if [[ -e $folder/include/$name ]] || compgen -G "$folder/include/*/$name"; then return; fi
      done
      return 1
      ;;
  esac
} >/dev/null 2>&1

satisfied() {
  local names=${1#*:} name
  for name in ${names//|/ }; do
    if found "${1%%:*}" "$name"; then return; fi
  done
  return 1
}

offered() {
  local package
  for package in ${1//|/ }; do
    if [[ $(LC_ALL=C apt-cache policy "$package") == *"Candidate: "[0-9]* ]]; then break; fi
  done
  echo "$package"
}

missing=()
while read -r groups probe package; do
  for group in "$@"; do
    if [[ ,$groups, == *,$group,* ]] && ! satisfied "$probe"; then
      missing+=("$package")
      break
    fi
  done
done < <(grep '^[a-z]' "$(dirname "$0")/packages.txt")
((${#missing[@]} > 0)) || exit 0

if ! command -v apt-get >/dev/null; then
  echo "Install these first (the names are Debian's): ${missing[*]%%|*}" >&2
  exit 1
fi

echo "Installing the missing packages: ${missing[*]%%|*}" >&2
apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
if ((EUID != 0)); then
  if ! command -v sudo >/dev/null; then
    echo "That needs root: install them with apt-get, then run this again." >&2
    exit 1
  fi
  apt=(sudo "${apt[@]}")
fi
"${apt[@]}" update || echo "Some package lists could not be updated; trying those at hand." >&2
packages=()
for choice in "${missing[@]}"; do packages+=("$(offered "$choice")"); done
"${apt[@]}" install -y --no-install-recommends "${packages[@]}" >/dev/null
