#!/bin/bash
# Builds the VM's starting point in the folder given: kernel, initrd and base.img, a Debian that has never seen kiosk.
set -euo pipefail
here=$(dirname "$(readlink -f "$0")")
out=${1:?usage: base.sh FOLDER}
tree=$(mktemp -d "$out/tree.XXXX")
trap 'rm -rf --one-file-system "$tree"' EXIT
chmod 755 "$tree"

# Python and the display stack take many minutes to unpack under emulation, so they start out installed.
# The rest of the installer's packages must come from the bundle.
packages=systemd-sysv,udev,dbus,kmod,procps,linux-image-amd64,python3,cage,foot,seatd

# shellcheck disable=SC2016,SC1091  # mmdebstrap gives each hook the tree as $1
mmdebstrap --variant=apt --include="$packages" \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --essential-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
    --essential-hook='echo MODULES=list > "$1/etc/initramfs-tools/conf.d/vm"' \
    --essential-hook='printf "%s\n" virtio_pci virtio_blk ext4 crc32c_generic > "$1/etc/initramfs-tools/modules"' \
    --dpkgopt=force-confold \
    "$(. /etc/os-release && echo "$VERSION_CODENAME")" "$tree"

echo kiosk-vm > "$tree/etc/hostname"
echo '/dev/vda / ext4 defaults 0 0' > "$tree/etc/fstab"
install -m 755 "$here/obey.sh" "$tree/usr/local/sbin/obey"
install -m 644 "$here/obey.service" "$tree/etc/systemd/system/"
systemctl --root="$tree" --quiet enable obey.service

cp "$tree"/boot/vmlinuz-* "$out/kernel"
cp "$tree"/boot/initrd.img-* "$out/initrd"
ls "$tree/lib/modules" > "$out/release"
mke2fs -q -F -t ext4 -d "$tree" "$out/partial.img" 6G
mv "$out/partial.img" "$out/base.img"
