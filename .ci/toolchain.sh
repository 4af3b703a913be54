# Gives `cargo_for TARGET ARGS…`, which runs cargo for another target. Where rustup can add the target, that is all it
# takes. Elsewhere it builds the standard library from conda-forge's copy of its source, with micromamba.

# The wheels and contacts are solved on vector lanes. WebAssembly cannot ask for those at run time.
export CARGO_TARGET_WASM32_UNKNOWN_UNKNOWN_RUSTFLAGS="-C target-feature=+simd128"

cargo_for() {
    local target=$1 command=$2
    shift 2
    if [ -d "$(rustc --print sysroot)/lib/rustlib/$target" ] || rustup target add "$target" 2>/dev/null; then
        cargo "$command" --locked --target "$target" "$@"
        return
    fi
    local version library crates=std,panic_abort
    version=$(rustc --version | cut -d' ' -f2)
    library=$PWD/target/rust-src-$version/lib/rustlib/src/rust/library
    [ -d "$library" ] || micromamba create -q -y -p "$PWD/target/rust-src-$version" -c conda-forge --no-deps "rust-src=$version" >&2
    [[ $target != *-none-* ]] || crates=core,alloc
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$library cargo "$command" --locked --target "$target" -Zbuild-std=$crates "$@"
}
