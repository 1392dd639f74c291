#!/usr/bin/env bash
# Formatting, linters, documentation, and generated files. The browser suite checks the viewer's sources.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fmt --all --check
cargo clippy --locked --workspace --all-targets -- -D warnings
RUSTDOCFLAGS="-D warnings" cargo doc --locked --workspace --no-deps

cargo fmt --manifest-path crates/testing/fuzz/Cargo.toml --check
cargo clippy --manifest-path crates/testing/fuzz/Cargo.toml --locked --target-dir target -- -D warnings

generators=(--manifest-path xtask/headers/Cargo.toml)
cargo fmt "${generators[@]}" --check
cargo clippy "${generators[@]}" --locked --target-dir target/headers --all-targets -- -D warnings
cargo xtask gen-headers --check
cargo xtask gen-isa --check
cargo xtask gen-self-test --check

shellcheck .ci/run ci/*.sh

linters=target/tools/python-linters
if [[ ! -x $linters/bin/mypy ]]; then
    python3 -m venv "$linters"
    "$linters/bin/pip" install --quiet mypy ruff
fi
mapfile -t scripts < <(git ls-files '*.py')
"$linters/bin/ruff" check --no-cache "${scripts[@]}"
"$linters/bin/mypy" --strict --cache-dir target/mypy ci/*.py
