#!/usr/bin/env bash
# The wheel, the source distribution and the last commit each give all of mjcl, in a fresh
# virtual environment outside the checkout.
source "$(dirname "$0")/support.sh"
find_wheel
cd "$scratch"
unset PYTHONPATH
pins=$root/requirements/build.txt

use() {
  PATH=$scratch/$1/bin:$PATH xvfb-run --auto-servernum python "$here/use_everything.py" --viewer
}

say "The wheel"
make_venv wheel --constraints "$pins" "$wheel" mypy
use wheel

say "The wheel is typed"
echo 'import mjcl; count: str = len(mjcl.devices()[0].name) + mjcl.devices()[0].lanes' >user.py
expect 1 'expression has type "int".*Found 1 error' wheel/bin/mypy --strict user.py

say "The source distribution"
make_venv sdist --no-cache --constraints "$pins" --build-constraints "$pins" "$root"/dist/mjcl-*.tar.gz
use sdist

say "A git URL, with pip"
make_venv git pip cffi --requirements "$pins"
PIP_CONSTRAINT=$pins PIP_BUILD_CONSTRAINT=$pins git/bin/pip install --quiet --no-cache-dir "git+file://$root"
use git
