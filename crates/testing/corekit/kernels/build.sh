#!/bin/sh
# Rebuilds the code objects beside this script, with Debian's clang-22 and lld-22.
set -eu
cd "$(dirname "$0")"
for chip in gfx90a gfx942 gfx1030 gfx1100 gfx1201; do
    clang-22 -x hip --offload-device-only --no-gpu-bundle-output --offload-arch="$chip" -nogpulib -nogpuinc \
        -O2 -g -fuse-cuid=none -ffile-prefix-map="$PWD"=/src kernels.hip -o "$chip.co"
done
