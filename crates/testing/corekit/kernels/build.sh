#!/bin/sh
# Rebuilds the code objects beside this script, with Debian's clang-22 and lld-22.
set -eu
cd "$(dirname "$0")"
compile() {
    clang-22 -x hip --offload-device-only --no-gpu-bundle-output --offload-arch="$1" -nogpulib -nogpuinc \
        -O2 -g -fuse-cuid=none -ffile-prefix-map="$PWD"=/src "$2" -o "$3"
}
for chip in gfx90a gfx942 gfx1030 gfx1100 gfx1201; do
    compile "$chip" kernels.hip "$chip.co"
done
for chip in gfx942 gfx1201; do
    compile "$chip" calls.hip "calls-$chip.co"
done
