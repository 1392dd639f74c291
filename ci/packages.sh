#!/usr/bin/env bash
# Each crate works alone, and the offline commands compile away from x86-64 Linux.
set -euo pipefail
cd "$(dirname "$0")/.."

# This builds each crate from its package, with nothing but its own dependencies.
unpublished=(--exclude={xtask,xtask-bench,wavetap-{corekit,python,sim,simkit,testkit}})
CARGO_PROFILE_DEV_DEBUG=false cargo package --locked --workspace --allow-dirty "${unpublished[@]}"

mapfile -t layers < <(sed -n '/^\[features\]/,/^$/s/ = .*//p' crates/wavetap/Cargo.toml)
for layer in "${layers[@]}"; do
    cargo check --locked --quiet --package wavetap --no-default-features --features "$layer"
done

needed=$(cargo tree --locked --package wavetap --no-default-features --features decode --edges normal --prefix none)
if grep -E '^(clap|libloading|parquet|wavetap-hsa|wavetap-sys) ' <<<"$needed"; then
    echo "the decode layer must not need the crates above" >&2
    exit 1
fi

windows=x86_64-pc-windows-msvc
rust=$(rustc --version | cut -d ' ' -f 2)
sysroot=$PWD/target/tools/$windows-$rust
if [[ ! -d $sysroot ]]; then
    micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$sysroot" "rust-std-$windows=$rust"
fi
CARGO_ENCODED_RUSTFLAGS=--sysroot=$sysroot cargo check --locked --package wavetap-cli --target "$windows"

# conda-forge's libraries for these targets lag behind its others, and need the compiler of their own version.
others=(aarch64-apple-darwin aarch64-unknown-linux-gnu)
older=1.94.0
toolchain=$PWD/target/tools/arm-rust-$older
if [[ ! -d $toolchain ]]; then
    libraries=("$(rustc --print host-tuple)" "${others[@]}")
    libraries=("${libraries[@]/#/rust-std-}")
    micromamba create --yes --quiet --no-deps --channel conda-forge --prefix "$toolchain" \
        "rust=$older" "${libraries[@]/%/=$older}"
fi
# What the code uses of Rust that has become stable since that version.
newer_features=if_let_guard
# One at a time, or cargo would turn on Linux's features for macOS too.
for target in "${others[@]}"; do
    RUSTC=$toolchain/bin/rustc RUSTC_BOOTSTRAP=1 RUSTFLAGS="-Zcrate-attr=feature($newer_features)" WAVETAP_EMBED_PLUGINS=0 \
        cargo check --locked --ignore-rust-version --target-dir target/arm --package wavetap-cli --target "$target"
done
