# shellcheck shell=bash disable=SC2034,SC2154,SC2317
# The installer's own steps under a scratch root, with stand-ins for whatever would reach the real system.
set -euo pipefail
root=${1:?} source=$2 screen=console
# shellcheck source=deploy/common.sh
. "$source/deploy/common.sh"
# shellcheck source=deploy/steps.sh
. "$source/deploy/steps.sh"
mkdir -p "$units" "$root/usr/local/bin"
work=$(mktemp -d -p "$root")

systemctl() {
    echo "$*" >>"$root/calls"
    [[ $* != start*kiosk.service ]] || "$program" daemon
}
install() {
    local arguments=("$@")
    [[ $* != *"-o kiosk -g kiosk"* ]] || arguments=("${@:1:3}" "${@:8}")
    command install "${arguments[@]}"
}
systemd-sysusers() { :; }
udevadm() { :; }
sync() { :; }
getent() { false; }
