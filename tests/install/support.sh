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
