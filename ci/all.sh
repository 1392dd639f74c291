#!/usr/bin/env bash
# Everything that a change must pass, on a new Debian machine with Rust, Node.js, Python and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_INCREMENTAL=0 PYTHONDONTWRITEBYTECODE=1

bash ci/setup.sh
bash ci/lint.sh
cargo xtask test
bash ci/packages.sh
bash ci/semver.sh
