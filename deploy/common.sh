# shellcheck shell=bash disable=SC2034  # the scripts that source this file use its names
# What the bundler, the installer and the uninstaller share.

# tpm2-tools brings the libraries through which systemd reaches a TPM; their own names change with each release.
base_packages=(python3 udev kmod procps tzdata libusb-1.0-0 libfreenect0.5 tpm2-tools)
cage_packages=(cage foot seatd fonts-dejavu-core alsa-utils)
build_packages=(python3-venv)
# evdev has wheels for x86-64 alone.
[ "$(uname -m)" = x86_64 ] || build_packages+=(python3-dev gcc libc6-dev)

step() { echo "==> $*" >&2; }

fail() {
    echo "${0##*/}: $*" >&2
    exit 2
}

# The header of the running script is its help.
usage() {
    sed -n '2,/^[^#]/s/^# \?//p' "$0"
    exit
}

# Compiled libraries and packages suit one release on one kind of processor.
platform() {
    # shellcheck disable=SC1091
    (. /etc/os-release && echo "$ID-$VERSION_ID-$(dpkg --print-architecture)")
}

missing_packages() {
    local package
    for package; do
        [ "$(dpkg-query -Wf '${db:Status-Status}' "$package" 2>/dev/null)" = installed ] || echo "$package"
    done
}
