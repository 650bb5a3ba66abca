#!/usr/bin/env bash
# In a bare Debian root: the wheel with mjcl[cpu], for a user who is not root; and then, in a clone
# of the last commit, `./run demo` and `./run test`. It needs root and debootstrap.
#
#   bare_root.sh [COMMAND]    COMMAND runs in the clone, in place of `./run test`
source "$(dirname "$0")/support.sh"
find_wheel
bare=$scratch/debian

# Mounts last as long as one command, and no variable passes in.
inside() {
  unshare --mount sh -c 'mount --rbind /dev "$0/dev" && mount --rbind /sys "$0/sys" &&
                         mount -t proc proc "$0/proc" && exec chroot "$0" "$@"' \
    "$bare" env -i PATH=/usr/sbin:/usr/bin HOME=/root bash -c "$1"
}

say "Making a bare root"
suite=$(source /etc/os-release && echo "$VERSION_CODENAME")
debootstrap --variant=minbase --include=ca-certificates "$suite" "$bare" >/dev/null
# It reaches package indexes as this machine does, through a proxy's certificate too.
cp /etc/hosts "$bare/etc"
cp -r /usr/local/share/ca-certificates "$bare/usr/local/share"
printf '[global]\ncert = /etc/ssl/certs/ca-certificates.crt\n' >"$bare/etc/pip.conf"
inside update-ca-certificates >/dev/null
inside 'apt-get -qq update && apt-get -qq install --no-install-recommends python3-venv' >/dev/null

say "The wheel with mjcl[cpu], with no root, no OpenCL and no compiler"
cp "$wheel" "$here/use_everything.py" "$root/requirements/build.txt" "$bare/tmp"
inside "useradd --create-home user && su - user -c '
  set -e
  python3 -m venv env
  env/bin/pip install --quiet --no-compile -c /tmp/build.txt \"/tmp/${wheel##*/}[cpu]\"
  env/bin/python /tmp/use_everything.py'"
rm -r "$bare/home/user"

say "./run demo"
git clone --quiet "$root" "$bare/mjcl"
inside 'cd /mjcl && ./run demo && test -s demo.png'

say "${1:-./run test}"
inside "cd /mjcl && ${1:-./run test}"
