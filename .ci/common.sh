# shellcheck shell=bash
# Sourced by each script: strict mode, the checkout as working directory, and shared settings.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Neither pays off in a one-off build, and both cost time.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_TEST_DEBUG=0
# Huge pages for rustc's allocator, which save it about 7%.
export MALLOC_CONF=thp:always,metadata_thp:always

# shellcheck disable=SC2034
libraries=(gridforge-core gridforge-trace gridforge-scan gridforge-partition gridforge)

step() {
    printf '\n== [%s, %d s] %s\n' "${0##*/}" "$SECONDS" "$*"
}

fail() {
    echo "error: $*" >&2
    exit 1
}

has() {
    command -v "$1" >/dev/null
}

# A field of [workspace.package].
workspace_field() {
    sed -n "s/^$1 = \"\(.*\)\"$/\1/p" Cargo.toml | grep . || fail "Cargo.toml has no $1"
}

# enter_copy NAME: goes to a fresh copy of the checkout, whose manifests may be edited. Its builds stay in
# the build folder.
enter_copy() {
    CARGO_TARGET_DIR=$(realpath -m "${CARGO_TARGET_DIR:-target}")
    export CARGO_TARGET_DIR
    local copy=$CARGO_TARGET_DIR/copies/$1
    rm -rf "$copy"
    mkdir -p "$copy"
    git ls-files -z --cached --others --exclude-standard |
        tar -c --null --ignore-failed-read -T - | tar -x -C "$copy"
    cd "$copy"
}

features_of() {
    sed -n '/^\[features\]/,/^\[/s/^\([a-z0-9_-]*\) = .*/\1/p' "$1/Cargo.toml"
}
