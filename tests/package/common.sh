# shellcheck shell=bash
# Sourced by the checks here. Moves to a scratch folder that holds the programs of docs/api.md.
set -euo pipefail
root=$(realpath "$(dirname "$0")/../..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

# Each C block there starts with a comment that names it.
awk '/^```/ { file = "" } /^\/\* [a-z]+\.c/ { file = $2 } file { print > file }' "$root/docs/api.md"

fail() {
    echo "$0: $*" >&2
    exit 1
}

# expect TEXT COMMAND...: the command succeeds and prints TEXT.
expect() {
    local printed
    printed=$("${@:2}")
    [[ $printed == *"$1"* ]] || fail "${*:2} printed '$printed', not '$1'"
}

build_client() {
    cmake -S "$root/tests/package/client" -B client -G Ninja --log-level=WARNING \
        -DEXAMPLES="$scratch" "$@"
    cmake --build client --target pixels >/dev/null
    expect "mean 0.50, straight up 1.00" client/pixels
}
