# What the scripts in this folder share. Each starts in the repository's root.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

step() {
    echo "== $*"
    "$@"
}

fail() {
    echo "failed: $*" >&2
    exit 1
}

# Installs those of these Debian packages that are missing. On other systems, install their like yourself.
need_packages() {
    command -v dpkg-query >/dev/null || return 0
    local package missing=() as_root=()
    for package in "$@"; do
        [ "$(dpkg-query -W -f '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || missing+=("$package")
    done
    [ ${#missing[@]} -gt 0 ] || return 0
    [ "$(id -u)" = 0 ] || as_root=(sudo)
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
}

# A folder in $scratch that is removed at the end, once the processes started from here are stopped.
make_scratch() {
    scratch=$(mktemp -d)
    trap 'kill $(jobs -p) 2>/dev/null || true; wait; rm -rf "$scratch"' EXIT
}

# Runs a command until it succeeds, for up to two minutes.
eventually() {
    local deadline=$((SECONDS + 120))
    until "$@" >/dev/null 2>&1; do
        [ $SECONDS -lt $deadline ] || fail "timed out waiting for: $*"
        sleep 0.2
    done
}

# Puts a program on the path: from conda-forge where there is micromamba, and otherwise a Rust tool from its crate.
need_program() {
    PATH=$PWD/target/programs/$1/bin:$PATH
    if command -v "$1" >/dev/null; then
        return
    elif command -v micromamba >/dev/null; then
        micromamba create -q -y -p "$PWD/target/programs/$1" -c conda-forge "$1"
    elif [[ $1 == cargo-* || $1 == mdbook || $1 == lychee ]]; then
        cargo install --locked --root "target/programs/$1" "$1"
    else
        fail "install $1, or micromamba, which can fetch it"
    fi
}

# Builds the programs and libraries into target/debug. With the examples, features are those of `cargo test --workspace`,
# so nothing is compiled twice.
build_programs() {
    step cargo build --locked --quiet --workspace --lib --bins --examples
}

python_program() {
    command -v python3 || command -v python
}

# Copies the shared library with a name from a folder into another, under this machine's system and processor.
keep_libraries() {
    local host file into
    host=$(rustc --print host-tuple)
    case $host in
        *-windows-*) into=windows file=$2.dll ;;
        *-apple-*) into=macos file=lib$2.dylib ;;
        *) into=linux file=lib$2.so ;;
    esac
    into=$3/$into-${host%%-*}
    mkdir -p "$into"
    cp "$1/$file" "$into"
}
