#!/usr/bin/env bash
# Everything that a change must pass, on a new Debian machine with Rust, Node.js, Python and micromamba.
set -euo pipefail
cd "$(dirname "$0")/.."
export CARGO_INCREMENTAL=0 PYTHONDONTWRITEBYTECODE=1
# An optimised build would take a fifth of the time that CI has.
export WAVETAP_INSTALL_PROFILE=dev

step() {
    "$@"
    echo "after $SECONDS s: $*"
}

step bash ci/setup.sh

# This has its own build folder, so it can use the cores while the rest waits for downloads or runs one test.
mkdir -p target
nice -n 19 bash ci/semver.sh >target/semver.log 2>&1 &
semver=$!

step bash ci/lint.sh
step cargo xtask test
step bash ci/packages.sh
trap 'cat target/semver.log' EXIT
step wait "$semver"
