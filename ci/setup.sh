#!/usr/bin/env bash
# Installs the system packages. `cargo xtask test` puts the other tools under target/tools.
set -euo pipefail
cd "$(dirname "$0")/.."

packages=(chromium clang-22 clang-tools-22 g++ git lld-22 llvm-22 llvm-22-dev shellcheck zstd)
missing=()
for package in "${packages[@]}"; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] || missing+=("$package")
done
if ((${#missing[@]})); then
    as_root=()
    ((EUID == 0)) || as_root=(sudo)
    "${as_root[@]}" apt-get update --quiet
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install --quiet --yes "${missing[@]}"
fi

# Without clones this adds no code objects, and keeps those that were restored earlier.
if [[ -f ../shared/tools/restore_corpus.py ]]; then
    python3 ../shared/tools/restore_corpus.py
fi
