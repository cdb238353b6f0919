#!/bin/bash
# Proves the deployment under a real systemd, in a VM with a TPM and no network card. Needs Debian on x86-64.
#
# Usage: sudo deploy/vm/prove.sh [FOLDER]
#
# FOLDER (default build/vm) keeps the base system and the libraries for the next run, and takes pictures of the display.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
project=${here%/deploy/vm}
# shellcheck source=deploy/common.sh
. "$project/deploy/common.sh"

[[ ${1:-} != -* ]] || usage
[ "$(id -u)" = 0 ] || fail "building the VM's disk needs root; run this with sudo"
missing=$(missing_packages mmdebstrap qemu-system-x86 qemu-utils swtpm linux-headers-amd64 make python3-venv | xargs)
[ -z "$missing" ] || fail "tools are missing; run: sudo apt-get install $missing"
base=$(realpath -m "${1:-$project/build/vm}")
payload=$base/run/payload
mkdir -p "$payload/modules"

if [ ! -f "$base/base.img" ]; then
    step "Building a fresh Debian"
    "$here/base.sh" "$base"
fi
if [ ! -f "$payload/modules/gpio_sim.ko" ]; then
    step "Building the simulated GPIO chip"
    "$project/tests/doors/build_gpio_sim.sh" "$(cat "$base/release")" "$payload/modules"
fi
"$project/deploy/bundle.sh" "$payload/bundle"
cp "$here"/{guest.sh,writer.py} "$project"/tests/doors/{in_vm.sh,in_vm.py,hardware.py} "$payload/"

step "Recording simulated people"
unpacked=$(mktemp -d -p "$base")
trap 'rm -rf "$unpacked"' EXIT
for archive in "$payload"/bundle/*.tar.gz; do tar -C "$unpacked" -xf "$archive"; done
PYTHONPATH=$unpacked /usr/bin/python3 "$here/recordings.py" "$payload"

/usr/bin/python3 -B "$here/prove.py" "$base"
