#!/usr/bin/env bash
# Takes a Debian or Ubuntu machine that has only an NVIDIA driver through the tests and the GPU
# benchmark, and keeps their output in build/nvidia. Arguments go to tests/bench/gpu.py.
set -euo pipefail
cd "$(dirname "$0")/../.."
out=$PWD/build/nvidia

fail() { printf 'nvidia.sh: %s\n' "$*" >&2; exit 1; }

command -v nvidia-smi >/dev/null || fail "there is no nvidia-smi; install NVIDIA's driver first"
[[ $(PATH=$PATH:/sbin ldconfig -p) == *libnvidia-opencl.so.1* ]] ||
  fail "the driver's libnvidia-opencl.so.1 is missing. On Debian install nvidia-opencl-icd, and" \
    "give a container NVIDIA_DRIVER_CAPABILITIES=compute,utility"
mkdir -p "$out/vendors"
nvidia-smi | tee "$out/card.txt"

# Containers get the driver's library but not the file that names it, so this run has its own list.
# Some tests ask for the CPU device; all others take the fastest.
echo libnvidia-opencl.so.1 >"$out/vendors/nvidia.icd"
echo libpocl.so.2 >"$out/vendors/pocl.icd"
export OCL_ICD_VENDORS=$out/vendors
# OpenCL and CUDA must mean the same card.
export CUDA_VISIBLE_DEVICES=${CUDA_VISIBLE_DEVICES:-0}
# The driver maps memory where AddressSanitizer leaves a gap, and keeps some until the exit.
export ASAN_OPTIONS=protect_shadow_gap=0:detect_leaks=0

# Time on a GPU is scarce, so failed tests do not cost the benchmark.
failed=()
./run test 2>&1 | tee "$out/tests.txt" || failed+=(tests)
./run bench gpu "$@" 2>&1 | tee "$out/benchmark.txt" || failed+=(benchmark)
((${#failed[@]} == 0)) || fail "failed: ${failed[*]}; see $out"
echo "The results are in $out"
