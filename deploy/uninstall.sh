#!/bin/bash
# Removes kiosk's program and services. The gallery, its key, the settings and the backups stay, ready for a reinstall.
#
# Usage: sudo /opt/kiosk/current/deploy/uninstall.sh [--purge [--yes]]
#
#   --purge     also destroy the gallery, the key, the settings, the backups on this machine and kiosk's users
#   --yes       do not ask first
set -euo pipefail
source=$(dirname "$(dirname "$(readlink -f "$0")")")
# shellcheck source=deploy/common.sh
. "$source/deploy/common.sh"
root=''
# shellcheck source=deploy/steps.sh
. "$source/deploy/steps.sh"

purging='' answer=''
for argument; do
    case $argument in
        -h | --help) usage ;;
        --purge) purging=yes ;;
        --yes) answer=erase ;;
        *) fail "$argument: no such option; see --help" ;;
    esac
done
check_machine
take_lock
if [ -n "$purging" ]; then
    [ -n "$answer" ] || read -rp 'Every enrolment and every backup on this machine will be lost. Type "erase": ' answer || true
    [ "${answer,,}" = erase ] || fail "not confirmed, so nothing was removed"
fi

accounts=$(cat "$source/deploy/sysusers.conf")  # this copy may be about to go
uninstall
if [ -n "$purging" ]; then
    purge "$accounts"
    step "Removed kiosk and all its data"
else
    step "Removed kiosk. Kept $state, $config and $backups"
fi
