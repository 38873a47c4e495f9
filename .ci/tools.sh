# shellcheck shell=sh
# Sourced by the other scripts here, to install what they need.

PATH="$PATH:${CARGO_HOME:-$HOME/.cargo}/bin"

need_rust() {
    if ! command -v cargo >/dev/null; then
        curl --proto '=https' -sSf https://sh.rustup.rs | sh -s -- -y --no-modify-path --profile minimal
    fi
}

# need COMMAND PACKAGE: installs Debian's PACKAGE if there is no COMMAND.
need() {
    command -v "$1" >/dev/null || install_package "$2"
}

install_package() {
    if ! command -v apt-get >/dev/null; then
        echo "error: install what Debian calls $1, and run this again" >&2
        exit 1
    fi
    sudo=$([ "$(id -u)" = 0 ] || echo sudo)
    $sudo apt-get update -qq
    $sudo apt-get install -y -qq "$1"
}
