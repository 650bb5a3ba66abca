#!/usr/bin/env bash
# Builds a source distribution into dist/, and from it a wheel that holds the libraries it needs.
source "$(dirname "$0")/support.sh"

say "Building the source distribution and the wheel"
rm -f "$root"/dist/mjcl-*
uv build --python "$root/.venv/bin/python" --build-constraints "$root/requirements/build.txt" \
  --out-dir "$scratch" "$root"
make_venv tools auditwheel==6.8.2 patchelf
# MuJoCo is in the wheel already. Its plugins name no folder for it, as it is loaded before them.
PATH=$scratch/tools/bin:$PATH auditwheel repair --exclude 'libmujoco.so.*' \
  --wheel-dir "$root/dist" "$scratch"/mjcl-*.whl
mv "$scratch"/mjcl-*.tar.gz "$root/dist"
ls -lh "$root"/dist/mjcl-*
