#!/usr/bin/env bash
# Installs a build, moves the installation, and builds a C and a C++ project against it.
#
#   prefix.sh BUILD_FOLDER VERSION MUJOCO_INCLUDE_FOLDER MUJOCO_LIBRARY
source "$(dirname "$0")/support.sh"
build=$1 version=$2 mujoco_include=$3 mujoco_library=$4
cd "$scratch"
cmake --install "$build" --prefix "$scratch/first" >/dev/null
mv first moved
prefix=$scratch/moved
lib=$(dirname "$(find "$prefix" -name libmjcl.so)")

say "The libraries have versions, and export only what the headers declare"
for name in mjcl mjcl_plugin; do
  expect 0 "soname: .lib$name.so.${version%.*}]" readelf --dynamic "$lib/lib$name.so.$version"
  nm --dynamic --defined-only --format=just-symbols "$lib/lib$name.so"
done | sort >exported
cat "$prefix"/include/mjcl/*.h | tr '\n' ' ' | grep -oP 'MJCL_API [\w* ]+ \Kmjcl_\w+(?=\()' |
  sort >declared
diff declared exported

say "The programs start"
expect 0 "mjcl $version" "$prefix/bin/mjcl" --version
[[ ! -e $build/bin/mjcl-viewer ]] || expect 0 "=> $prefix/" ldd "$prefix/bin/mjcl-viewer"

say "A C project, through find_package"
cmake -S "$here/c_project" -B c "-DCMAKE_PREFIX_PATH=$prefix" "-DWANTED=$version" >/dev/null
cmake --build c
expect 0 "^mjcl $version: the ball is 2.50 m away$" c/ball
expect 1 'requested version "0.0"' cmake -S "$here/c_project" -B c -DWANTED=0.0

say "The same, through pkg-config"
export PKG_CONFIG_PATH=$lib/pkgconfig
expect 0 "^$version$" pkg-config --modversion mjcl
expect 0 '-lmjcl_plugin .*-lmjcl' pkg-config --libs mjcl_plugin
read -ra flags < <(pkg-config --cflags --libs mjcl)
cc "$here/c_project/ball.c" -o ball "${flags[@]}" "-Wl,-rpath,$lib"
expect 0 '2.50 m away' ./ball

say "A C++ project that includes every header"
cmake -S "$here/cxx_project" -B cxx "-DCMAKE_PREFIX_PATH=$prefix" \
  "-DMUJOCO_INCLUDE_DIR=$mujoco_include" "-DMUJOCO_LIBRARY=$mujoco_library" >/dev/null
cmake --build cxx
expect 0 '^the ball is 2.50 m away$' cxx/ball
