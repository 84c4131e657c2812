# shellcheck shell=bash
# Installs toolchains and system packages. Sourced after common.sh.

# alone COMMAND...: the lanes of `run` take turns at installing.
alone() {
    if has flock; then flock "${TMPDIR:-/tmp}/gridforge-install.lock" "$@"; else "$@"; fi
}

# apt_install PACKAGE...
apt_install() {
    has apt-get || fail "install the equivalent of these Debian packages: $*"
    local apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq)
    ((EUID == 0)) || apt=(sudo "${apt[@]}")
    alone "${apt[@]}" update
    alone "${apt[@]}" install --no-install-recommends "$@"
}

# use_rust VERSION [TARGET...]: from here on, `cargo` is that version, with those targets.
use_rust() {
    local version=$1 targets=("${@:2}")
    local prefix
    prefix=${XDG_CACHE_HOME:-$HOME/.cache}/gridforge/rust-$(IFS=+ && echo "$*")

    if [[ -e $prefix/.complete ]]; then
        export PATH=$prefix/bin:$PATH
    elif has rustup && alone rustup toolchain install "$version" --no-self-update --profile minimal \
        --component clippy,rustfmt "${targets[@]/#/--target=}"; then
        PATH=$(dirname "$(rustup which --toolchain "$version" cargo)"):$PATH
        export RUSTUP_TOOLCHAIN=$version
    elif has micromamba; then
        echo "rustup cannot supply Rust $version; taking it from conda-forge"
        rm -rf "$prefix"
        alone micromamba create --yes --quiet --prefix "$prefix" --channel conda-forge \
            "rust=$version" "${targets[@]/#/rust-std-}"
        touch "$prefix/.complete"
        export PATH=$prefix/bin:$PATH
    else
        fail "Rust $version needs a working rustup or micromamba"
    fi
    [[ $(rustc --version) == "rustc $version"[.\ ]* ]] || fail "wanted Rust $version: $(rustc --version)"
}

# ensure_rust VERSION: keeps the current toolchain if it is that new and has clippy and rustfmt.
ensure_rust() {
    local current
    if current=$(rustc --version | cut -d' ' -f2) && printf '%s\n' "$1" "$current" | sort -CV &&
        cargo clippy --version && cargo fmt --version; then
        return
    fi
    use_rust "$1"
}
