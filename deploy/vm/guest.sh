# shellcheck shell=bash
# The steps of the proof that run in the VM, as root. Each fails at its first broken expectation.
export KIOSK_ADMIN=olga KIOSK_PASSPHRASE='a passphrase for the test VM'
python=/opt/kiosk/current/bin/python
trap 'echo "failed at line $LINENO: $BASH_COMMAND"' ERR
set -E

eventually() {
    local tries=300
    until "$@" >/dev/null 2>&1; do
        ((tries--)) || { echo "never came true: $*" && return 1; }
        sleep 1
    done
}
exits() {
    local wanted=$1 status=0
    shift
    "$@" || status=$?
    [ $status = "$wanted" ]
}
property() { systemctl show --value --property "$2" "$1"; }
said() { [[ $(property kiosk.service StatusText) = "$1" ]] && systemctl --quiet is-active kiosk.service; }
restarted() { [ "$(property kiosk.service MainPID)" != "$1" ] && said "sensor ok"; }
recognises() { kiosk verify 1001 --from /mnt/ada-later; }

install_offline() {
    [ "$(ls /sys/class/net)" = lo ]
    /mnt/bundle/deploy/install.sh
    kiosk init --json | $python -c 'import json, sys; print(json.load(sys.stdin)["recovery_phrase"])' >/root/phrase
    eventually said "sensor missing" # so the RealSense SDK loads and looks for cameras inside the sandbox
}

confinement() {
    local daemon
    daemon=$(property kiosk.service MainPID)
    [ "$(ps -o user= "$daemon")" = kiosk ]
    grep -E '^Max core file size +0 +0' "/proc/$daemon/limits"
    systemd-analyze security --threshold=15 kiosk.service | tail -1
    exits 1 runuser -u kiosk-screen -- test -r /var/lib/kiosk
    exits 1 setpriv --reuid kiosk-screen --regid kiosk-public --clear-groups test -w /run/kiosk/admin.sock
    exits 1 runuser -u nobody -- test -w /run/kiosk/public.sock
}

reload_settings() {
    local daemon
    daemon=$(property kiosk.service MainPID)
    printf '[sensor]\nsorce = "none"\n' >/etc/kiosk/kiosk.toml
    exits 1 systemctl reload kiosk
    echo ada >/srv/stage # a recording would loop, and the daemon refuses a loop as a replay
    printf '[sensor]\nsource = "simulated:/srv/stage"\n[access]\nattempt_s = 60\n[screen]\nverdict_s = 30\n' >/etc/kiosk/kiosk.toml
    systemctl reload kiosk
    eventually said "sensor ok"
    [ "$(property kiosk.service MainPID)" = "$daemon" ]
}

enrol_and_verify() {
    kiosk enroll 1001 --name "Ada Quillfeather" --card 12345678 --consent written --from /mnt/ada
    recognises
    exits 1 kiosk verify 1001 --from /mnt/ben
    exits 1 grep -ra Quillfeather /var/lib/kiosk /var/log
}

doctor() {
    exits 2 runuser -u nobody -- kiosk status
    kiosk doctor --bundle /root/support.zip >/root/doctor.txt || true # an emulated processor may fail on speed
    cat /root/doctor.txt
    [ "$(grep -cE '^ok +(daemon|services|sensor|permissions|models|key|gallery|clock|disk) ' /root/doctor.txt)" = 9 ]
    grep -q "key .*TPM" /root/doctor.txt
    grep -q "noise .* mm on a face" /root/doctor.txt
    $python -m zipfile -e /root/support.zip /root/support
    grep -q ready /root/support/journal.txt
    exits 1 grep -riE 'quillfeather|ada-|olga|12345678' /root/support
}

# SIGSTOP leaves it alive and idle, which only the watchdog notices.
signal_daemon() {
    local daemon
    daemon=$(property kiosk.service MainPID)
    kill "-$1" "$daemon"
    eventually restarted "$daemon"
    recognises
}

start_writing() {
    sync
    systemd-run --quiet --setenv=KIOSK_ADMIN --setenv=KIOSK_PASSPHRASE --property=StandardOutput=file:/dev/ttyS0 \
        $python /mnt/writer.py
}

# Takes the IDs whose enrolment was acknowledged before the power went.
after_power_cut() {
    dmesg | grep 'EXT4-fs.*recovery complete' # the disk was indeed left in mid-use
    eventually said "sensor ok"
    kiosk people list --json >/root/people.json
    for id; do grep -q "\"id\": \"$id\"" /root/people.json; done
    kiosk audit verify
    recognises
}

screen_is_up() {
    eventually systemctl --quiet is-active "kiosk-screen-$1.service"
    systemd-run --quiet --unit=listener --collect --property=StandardOutput=truncate:/root/events kiosk events --follow --json
    eventually grep -q "03 .* /run/kiosk/events.sock" /proc/net/unix
    eventually pgrep -u kiosk-screen -x kiosk
    pgrep -u kiosk-screen -a | tee /root/screen-processes
}

screen_held() {
    [ "$(cat /sys/class/tty/tty0/active)" = tty7 ]
    [ "$(cat /proc/sys/kernel/sysrq)" = 0 ]
    pgrep -u kiosk-screen -a | diff /root/screen-processes -
}

granted() {
    eventually grep '"granted"' /root/events
    systemctl stop listener
}

failed_upgrade() {
    local before
    before=$(readlink /opt/kiosk/current)
    # A release that ruins the gallery and then does not start.
    mkdir /root/bad
    cp -r /mnt/bundle/{deploy,systemd,docs,platform} /root/bad/
    ln -s /mnt/bundle/kiosk.tar.gz /root/bad/
    # It borrows the installed libraries, which are slow to unpack under emulation.
    echo "$before"/lib/python3*/site-packages >/root/borrowed.pth
    tar -C /root -czf /root/bad/libraries.tar.gz borrowed.pth
    sed -i '/^ExecStart=/i ExecStartPre=truncate --size=5000 /var/lib/kiosk/gallery.db\nExecStartPre=false' /root/bad/systemd/kiosk.service
    (cd /root/bad && sha256sum platform >SHA256SUMS)
    exits 2 /root/bad/deploy/install.sh 2>&1 | tee /root/upgrade.txt
    grep -q 'the earlier release is running' /root/upgrade.txt
    [ "$(readlink /opt/kiosk/current)" = "$before" ]
    [ "$(echo /opt/kiosk/releases/*)" = "$before" ]
    recognises
}

upgrade() {
    local before
    before=$(readlink /opt/kiosk/current)
    sha256sum /etc/kiosk/* >/root/kept
    /mnt/bundle/deploy/install.sh --screen console
    [ "$(readlink /opt/kiosk/current)" != "$before" ]
    sha256sum --check --quiet /root/kept
    [ "$(echo /var/lib/kiosk*)" = /var/lib/kiosk ]
    ls /var/backups/kiosk/*.backup
    [ -z "$(systemctl --failed --no-legend)" ]
    systemctl --quiet is-active kiosk-backup.timer
    eventually said "sensor ok"
}

secure_boot_change() {
    TPM2TOOLS_TCTI=device:/dev/tpmrm0 tpm2_pcrextend "7:sha256=$(sha256sum </etc/hostname | cut -d' ' -f1)"
    exits 1 systemctl restart kiosk
    KIOSK_RECOVERY_PHRASE=$(cat /root/phrase) kiosk keys recover
    eventually said "sensor ok"
    recognises
}

doors() {
    cd /mnt || return
    MODULES=/mnt/modules ./in_vm.sh
}

uninstall() {
    /opt/kiosk/current/deploy/uninstall.sh
    [ ! -e /opt/kiosk ] && [ -s /var/lib/kiosk/gallery.db ] && [ -s /etc/kiosk/master-key.cred ] || return 1
    [ -z "$(find /etc/systemd -name 'kiosk*' ! -type d ! -path '*.d/*')" ]
    exits 1 pgrep -u kiosk,kiosk-screen
    [ "$(cat /sys/class/tty/tty0/active)" = tty1 ]
    exits 2 /mnt/bundle/deploy/uninstall.sh --purge
    [ -s /var/lib/kiosk/gallery.db ]
    /mnt/bundle/deploy/uninstall.sh --purge --yes
    [ ! -e /var/lib/kiosk ] && [ ! -e /etc/kiosk ] && [ ! -e /var/backups/kiosk ] || return 1
    exits 1 grep kiosk /etc/passwd /etc/group
}
