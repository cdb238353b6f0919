#!/bin/bash
# Installs, repairs or upgrades kiosk on this machine, from a checkout or from a bundle. The gallery, the key and the
# settings are kept. If the new daemon does not come up, the old one is put back.
#
# Usage: sudo deploy/install.sh [--screen cage|console|none]
#
#   --screen    how the public screen is shown. The default is the last choice, or on a first install
#               cage where there is a graphics device and console where there is not.
set -euo pipefail
umask 022
source=$(dirname "$(dirname "$(readlink -f "$0")")")
# shellcheck source=deploy/common.sh
. "$source/deploy/common.sh"
root=''
# shellcheck source=deploy/steps.sh
. "$source/deploy/steps.sh"

screen=$(usual_screen)
while [ $# -gt 0 ]; do
    case $1 in
        -h | --help) usage ;;
        --screen=*) screen=${1#*=} ;;
        --screen) screen=${2:-} && shift $(($# > 1)) ;;
        *) fail "$1: no such option; see --help" ;;
    esac
    shift
done
screen=${screen,,}
[[ $screen =~ ^(cage|console|none)$ ]] || fail "--screen: must be cage, console or none"

check_machine
take_lock
work=$(mktemp -d -p /var/tmp kiosk-install.XXXXXX)
chmod 755 "$work"  # apt reads its lists as another user
trap finish EXIT
trap 'exit 2' INT TERM HUP

packages=("${base_packages[@]}")
[ "$screen" != cage ] || packages+=("${cage_packages[@]}")
if [ -f "$source/pyproject.toml" ]; then
    install_packages "${packages[@]}" "${build_packages[@]}"
    "$source/deploy/bundle.sh" "$work/bundle" --no-debs
    source=$work/bundle
else
    check_bundle
    install_packages "${packages[@]}"
fi
unpack_release
change_over

step "Installed. What is left to do:"
if [ ! -f "$state/gallery.db" ]; then
    echo "    sudo kiosk init              create the gallery and the first admin"
elif [ -n "$locked" ]; then
    echo "    sudo kiosk keys recover      this machine's key does not open the gallery that is here"
fi
echo "    sudo kiosk doctor --noise    check the machine and the sensor"
if [[ $screen != none && ${running[*]} != *kiosk-screen-* ]]; then
    if [ -e /etc/systemd/system/display-manager.service ]; then
        echo "    sudo systemctl set-default multi-user.target      keep the desktop off the display"
    fi
    echo "    sudo reboot                  the public screen then takes the display: set up SSH or a serial login first"
fi
