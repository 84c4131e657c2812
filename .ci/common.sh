# shellcheck shell=bash
# Sourced by each script: strict mode, the checkout as working directory, and shared settings.

set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

# Neither pays off in a one-off build, and both cost time.
export CARGO_INCREMENTAL=0 CARGO_PROFILE_DEV_DEBUG=0 CARGO_PROFILE_TEST_DEBUG=0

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
