#!/usr/bin/env bash
# No published crate breaks a program that was written against the commit in ci/released-commit.
set -euo pipefail
cd "$(dirname "$0")/.."

released=$(<ci/released-commit)
if ! git cat-file -e "$released^{commit}"; then
    echo "cannot check the API: this clone's history lacks $released; fetch it with git fetch --unshallow" >&2
    exit 1
fi

tool=target/tools/semver-checks
if [[ ! -x $tool/bin/cargo-semver-checks ]]; then
    # Optimising it would take longer than it saves.
    cargo install --locked --debug --config profile.dev.debug=false --config 'profile.dev.package."*".opt-level=0' \
        --root "$tool" cargo-semver-checks@0.51.0
fi

work=$PWD/target/semver
rm -rf "$work"/{source,released,current}
mkdir -p "$work/source"
git archive "$released" | tar --extract --touch --directory "$work/source"

# Left to itself, the tool builds the dependencies twice for every crate. Here all share one build.
describe() {
    local layers
    mapfile -t layers < <(sed -n 's/^\(wavetap-[a-z0-9]*\)[ .].*/--package=\1/p' "$1/crates/wavetap/Cargo.toml")
    cargo clean --quiet --target-dir "$work/build" --manifest-path "$1/Cargo.toml" --package wavetap-core
    RUSTC_BOOTSTRAP=1 RUSTDOCFLAGS="-Zunstable-options --output-format=json --document-private-items \
        --document-hidden-items --cap-lints=allow" \
        cargo doc --locked --quiet --no-deps --target-dir "$work/build" --manifest-path "$1/Cargo.toml" \
        --package wavetap --package wavetap-demo --features wavetap/full "${layers[@]}"
    mv "$work/build/doc" "$work/$2"
}
describe "$work/source" released
describe . current
python3 ci/moved_items.py crates/wavetap/tests/old_paths.rs "$work/released"

for api in "$work"/released/*.json; do
    name=${api##*/}
    "$tool/bin/cargo-semver-checks" semver-checks --release-type minor \
        --baseline-rustdoc "$api" --current-rustdoc "$work/current/${name%%.*}.json"
done
