#!/usr/bin/env bash
# The slow checks of installing: all of them, or one, each after building the wheel.
#
#   all.sh [packages | releases [PYTEST ARGUMENTS] | bare_root [COMMAND]]
set -euo pipefail
here=$(dirname "$0")

case ${1:-all} in
  all) parts=(packages releases bare_root) ;;
  packages | releases | bare_root) parts=("$1") ;;
  *) echo "'$1' is not packages, releases or bare_root" >&2; exit 2 ;;
esac
"$here/build_wheel.sh"
for part in "${parts[@]}"; do
  "$here/$part.sh" "${@:2}"
done
