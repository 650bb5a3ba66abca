#!/usr/bin/env bash
# The long checks: tests/endurance/run.sh [PART...]. `./run endurance` first installs what they need.
set -euo pipefail
cd "$(dirname "$0")/../.."
root=$PWD

export POCL_CACHE_DIR=${POCL_CACHE_DIR:-$root/build/kernel-cache}
export LSAN_OPTIONS=suppressions=$root/cmake/leaks.supp:print_suppressions=0
export TSAN_OPTIONS=suppressions=$root/tests/endurance/threads.supp:halt_on_error=1
clang=$(command -v clang-14 || command -v clang)

# Arguments: a folder under build/, the sanitizers, and the targets.
build() {
  cmake --preset release -B "build/$1" --log-level=WARNING -DMJCL_TESTS=ON -DMJCL_VIEWER=OFF \
    "-DCMAKE_C_COMPILER=$clang" "-DCMAKE_C_FLAGS=-fsanitize=$2 -fno-sanitize-recover=all" \
    "-DCMAKE_C_FLAGS_RELEASE=-O1 -g" >/dev/null
  cmake --build "build/$1" --target "${@:3}"
}

check_faults() {
  build fuzz address,undefined,fuzzer-no-link test_faults
  local program=build/fuzz/tests/endurance/test_faults workload
  for workload in batches geometry stand_in publishing distance_fields shaders lighting gradients \
    calibration; do
    "$program" 16 "$workload"
  done
  "$program" 1 batches
  "$program" 1 plain gpu
}

check_threads() {
  build threads thread test_threads
  build/threads/tests/endurance/test_threads
}

check_parsers() (
  build fuzz address,undefined,fuzzer-no-link fuzz
  cd build/fuzz
  local parser
  for parser in camera joints options transfer; do
    mkdir -p "corpus/$parser"
    cp "$root/tests/endurance/seeds/$parser"/* "corpus/$parser"
    PARSER=$parser tests/endurance/fuzz "corpus/$parser" -seed=1 -max_len=2048 -timeout=120 \
      "-max_total_time=${FUZZ_SECONDS:-30}" -close_fd_mask=3 -verbosity=0 \
      -print_funcs=0 -print_final_stats=1
  done
)

python_tests() {
  MUJOCO_GL=osmesa PYTHONPATH=tests/python${PYTHONPATH:+:$PYTHONPATH} python -m pytest -rP "$@"
}
check_surroundings() { python_tests tests/endurance/surroundings.py; }
check_long_runs() { python_tests tests/endurance/long_runs.py; }

(($#)) || set -- faults threads parsers surroundings long_runs
for part; do
  printf '\n==> %s\n' "$part"
  "check_$part"
done
