# What the scripts in this folder share. Each works in $scratch, which is removed when it ends.
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=$(cd "$here/../.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf --one-file-system "$scratch"' EXIT

say() { printf '\n==> %s\n' "$*"; }
fail() { printf 'FAILED: %s\n' "$*" >&2; exit 1; }

# Runs a command, which must end with `status` and print something that matches `pattern`.
expect() {
  local status=$1 pattern=$2 output ended=0
  shift 2
  output=$("$@" 2>&1) || ended=$?
  [[ $ended == "$status" && $output =~ $pattern ]] ||
    fail "$* should end with $status and print '$pattern'. It ended with $ended: $output"
}

uv() { "$root/.venv/bin/python" -m uv --quiet --system-certs "$@"; }

# Makes the virtual environment $scratch/NAME, and installs what follows into it.
make_venv() {
  uv venv --python "$root/.venv/bin/python" "$scratch/$1"
  uv pip install --python "$scratch/$1" "${@:2}"
}

# Sets `wheel` to the repaired wheel that build_wheel.sh left.
find_wheel() {
  wheel=$(compgen -G "$root/dist/mjcl-*manylinux*.whl") || fail "run build_wheel.sh first"
}
