#!/usr/bin/env bash
# `mjcl devices` gives the cause and the remedy on machines that lack one thing or another.
#
#   no_device.sh PROGRAM DRIVER_WITHOUT_DEVICES
source "$(dirname "$0")/support.sh"
mjcl=$1 driver=$2
cd "$scratch"
mkdir vendors no-loader nvidia
export OCL_ICD_VENDORS=$scratch/vendors OCL_ICD_FILENAMES=

# An empty file of that name keeps the system's from loading.
touch no-loader/libOpenCL.so.1
LD_LIBRARY_PATH=$scratch/no-loader \
  expect 1 'libOpenCL.so.1.*Install the OpenCL loader.*ocl-icd' "$mjcl" devices

# Before the rest, which a real NVIDIA driver would upset.
ln -s "$driver" nvidia/libnvidia-opencl.so.1
export LD_LIBRARY_PATH=$scratch/nvidia
advice='no vendor file lists it.*echo libnvidia-opencl.so.1 > /etc/OpenCL/vendors/nvidia.icd'
expect 1 "no OpenCL device.*$advice" "$mjcl" devices
cp /etc/OpenCL/vendors/pocl.icd vendors
expect 0 "warning: NVIDIA.*$advice" "$mjcl" devices
expect 1 "matches no OpenCL device.*$advice" \
  "$mjcl" render "$root/examples/pendulum.xml" -o never.png --device gpu
rm vendors/pocl.icd

echo libnvidia-opencl.so.1 >vendors/nvidia.icd
expect 1 'A driver is installed but offers none' "$mjcl" devices

rm nvidia/libnvidia-opencl.so.1
touch nvidia/libnvidia-opencl.so.1
expect 1 'nvidia.icd names a driver that does not load.*Reinstall' "$mjcl" devices

rm vendors/nvidia.icd
expect 1 "no vendor file .* in $scratch/vendors.*pocl-opencl-icd.*mjcl\[cpu\]" "$mjcl" devices
