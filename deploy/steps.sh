# shellcheck shell=bash disable=SC2154  # the caller sets root, source, screen and work
# The steps of installing and removing. `root` is empty, except in tests.

home=$root/opt/kiosk
config=$root/etc/kiosk
state=$root/var/lib/kiosk
backups=$root/var/backups/kiosk
units=$root/etc/systemd/system
program=$home/current/bin/kiosk
sockets=(kiosk-{public,admin,events,cards,door}.socket)
# Each file in deploy/ that the system reads, and where it goes.
declare -A system_files=(
    [sysusers.conf]=$root/etc/sysusers.d/kiosk.conf
    [72-kiosk.rules]=$root/etc/udev/rules.d/72-kiosk.rules
    [no-reboot-keys.conf]=$root/etc/systemd/system.conf.d/kiosk.conf
)
# How far this run has come, for `finish`.
release='' previous='' snapshot='' changing='' locked='' running=()

# These would send the commands below to a trial's gallery or models.
unset KIOSK_STATE KIOSK_MODELS

check_machine() {
    [ "$(id -u)" = 0 ] || fail "this needs root; run it with sudo"
    command -v apt-get >/dev/null || fail "this needs Debian or Ubuntu"
    [ -d "$root/run/systemd/system" ] || fail "systemd is not running here; for a trial without it, run: kiosk demo"
    command -v systemd-creds >/dev/null ||
        fail "this systemd cannot seal a key; use Debian 12, Ubuntu 24.04 or a later release"
    [[ $(dpkg --print-architecture) =~ ^(amd64|arm64)$ ]] || fail "this needs a 64-bit x86 or Arm system"
}

take_lock() {
    exec 9>"$root/run/kiosk-install.lock"
    flock --nonblock 9 || fail "another install is running; wait for it"
}

usual_screen() {
    if [ -f "$home/screen" ]; then
        cat "$home/screen"
    elif compgen -G "$root/dev/dri/card*" >/dev/null; then
        echo cage
    else
        echo console
    fi
}

check_bundle() {
    step "Checking the bundle"
    [ -f "$source/SHA256SUMS" ] || fail "$source: neither a checkout nor a whole bundle; make one with deploy/bundle.sh"
    (cd "$source" && sha256sum --check --quiet SHA256SUMS >&2) || fail "$source: the bundle is damaged; copy it again"
    [ "$(cat "$source/platform")" = "$(platform)" ] ||
        fail "$source: made for $(cat "$source/platform"), but this is $(platform); make the bundle on such a system"
}

install_packages() {
    local missing apt=(apt-get -qq -o DPkg::Lock::Timeout=300)
    mapfile -t missing < <(missing_packages "$@")
    [ ${#missing[@]} -gt 0 ] || return 0
    step "Installing ${missing[*]}"
    if [ -d "$source/debs" ]; then
        # The bundle stands in for every source of packages, and the system's own lists stay as they are.
        ln -s "$source/debs" "$work/debs"
        mkdir -p "$work/lists/partial"
        echo "deb [trusted=yes] file:$work/debs ./" >"$work/sources.list"
        apt+=(-o Dir::Etc::SourceList="$work/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$work/lists"
            -o Dir::Cache::pkgcache= -o Dir::Cache::srcpkgcache= -o APT::Sandbox::User=root)
    fi
    "${apt[@]}" update
    DEBIAN_FRONTEND=noninteractive "${apt[@]}" install --yes --no-remove --no-install-recommends "${missing[@]}" >/dev/null ||
        fail "apt could not install those packages; its reason is above"
}

# Each release has an environment of its own, made while the old daemon still serves.
unpack_release() {
    local libraries
    mkdir -p "$home/releases"
    release=$(mktemp -d "$home/releases/$(date -u +%Y%m%d-%H%M%S).XXX")
    chmod 755 "$release"
    step "Unpacking into $release"
    /usr/bin/python3 -m venv --without-pip "$release"
    libraries=$(echo "$release"/lib/python3*/site-packages)
    for name in libraries kiosk; do
        tar -C "$libraries" --warning=no-timestamp -xf "$source/$name.tar.gz"  # a board may not know the date yet
    done
    cp -r "$source"/{deploy,systemd,docs} "$release/"
    cp "$libraries/kiosk/config/kiosk.toml" "$release/deploy/"
    printf '#!%s -I\nfrom kiosk.cli.main import main\n\nraise SystemExit(main())\n' "$release/bin/python" >"$release/bin/kiosk"
    # A bundle may have come on a stick that keeps no permissions.
    chmod -R u=rwX,go=rX "$release"/{deploy,systemd,docs}
    chmod 755 "$release/bin/kiosk" "$release"/deploy/{un,}install.sh
    if [ -f "$config/kiosk.toml" ]; then
        "$release/bin/kiosk" settings check >/dev/null || fail "correct that setting, and run this again; nothing has changed"
    fi
}

change_over() {
    [ ! -d "$home/current" ] || previous=$(readlink "$home/current")
    if [ -n "$previous" ] && [ -f "$state/gallery.db" ]; then
        step "Backing up into $backups"
        # A broken install must still be repairable, and the copy below is what a roll-back uses.
        systemctl start kiosk-backup.service || step "That backup failed; see: journalctl -u kiosk-backup"
    fi
    mapfile -t running < <(systemctl list-units --plain --no-legend --state=active,activating 'kiosk-*.service' |
        awk '$1 !~ /backup|display/ { print $1 }')
    changing=yes
    stop_units
    if [ -f "$state/gallery.db" ]; then
        cp -a "$state" "$state.before-${release##*/}"
        snapshot=$state.before-${release##*/}
    fi

    step "Setting up users, settings, the key and the services"
    activate "$release" "$screen"
    install -d -m 755 "$config"
    install -d -m 700 -o kiosk -g kiosk "$state" "$backups"
    for name in kiosk.toml foot.ini; do
        [ -f "$config/$name" ] || install -m 644 "$release/deploy/$name" "$config/"
    done
    if "$program" keys seal; then
        step "Starting the daemon"
        start_daemon || fail "the daemon did not come up; see: journalctl -u kiosk"
    elif [ -z "$previous" ] && [ -n "$snapshot" ]; then
        locked=yes  # a gallery from another machine: recovering it needs the program to be installed
    else
        fail "the key could not be sealed"
    fi

    changing='' release=''
    echo "$screen" >"$home/screen"
    [ -n "$locked" ] || start_rest "$screen"
    # A copy left lying about would outlive the erasure of the people in it.
    rm -rf "$state".before-*
    find "$home/releases" -mindepth 1 -maxdepth 1 ! -path "$(readlink "$home/current")" ! -path "$previous" -exec rm -rf {} +
}

installed_units() {
    local unit
    for unit in "$home"/current/systemd/*; do
        [ ! -f "$units/${unit##*/}" ] || echo "${unit##*/}"
    done
}

# Irreversibly, or a daemon that is restarting itself would cancel the stop.
stop_units() {
    local names
    mapfile -t names < <(installed_units)
    [ ${#names[@]} = 0 ] || systemctl stop --job-mode=replace-irreversibly "${names[@]}"
}

# Removes what the current release put into the system. Drop-ins and settings are the technician's, and stay.
deactivate() {
    local names
    mapfile -t names < <(installed_units)
    [ ${#names[@]} = 0 ] || systemctl --quiet --no-reload disable "${names[@]}"
    for name in "${names[@]}"; do rm "$units/$name"; done
    [ ! -f "${system_files[no-reboot-keys.conf]}" ] || systemctl --quiet --no-reload unmask ctrl-alt-del.target
    rm -f "${system_files[@]}" "$root/usr/local/bin/kiosk"
}

activate() {
    local folder=$1 shown=$2 wanted
    sync --file-system "$folder"  # the slow write comes first, so that a power cut has little time to find no units
    deactivate
    ln -sfn "$folder" "$home/next"
    mv -T "$home/next" "$home/current"
    ln -s "$program" "$root/usr/local/bin/kiosk"
    install -m 644 -t "$units" "$folder"/systemd/*
    for name in "${!system_files[@]}"; do install -D -m 644 "$folder/deploy/$name" "${system_files[$name]}"; done
    # The door services stay off until their settings exist.
    mapfile -t wanted < <(cd "$folder/systemd" && grep -lx '\[Install\]' -- * | grep -v screen)
    if [ "$shown" = none ]; then
        rm "${system_files[no-reboot-keys.conf]}"
    else
        wanted+=("kiosk-screen-$shown.service")
        systemctl --quiet --no-reload --force mask ctrl-alt-del.target
    fi
    systemd-sysusers "${system_files[sysusers.conf]}" 2>/dev/null
    systemctl --quiet enable "${wanted[@]}"
    sync --file-system "$units"
    udevadm control --reload
    udevadm trigger --subsystem-match=usb --subsystem-match=video4linux
}

# The daemon says that it is ready only when its models and the gallery have opened.
start_daemon() {
    systemctl start "${sockets[@]}" kiosk.service && "$program" status >/dev/null
}

# A screen that was not showing waits for the next boot, or it would take the display from the technician.
start_rest() {
    local shown=$1 unit
    systemctl start kiosk-backup.timer
    for unit in "${running[@]}"; do
        [[ $unit != kiosk-screen-* ]] || unit=kiosk-screen-$shown.service
        [ ! -f "$units/$unit" ] || systemctl start --no-block "$unit"
    done
}

roll_back() {
    stop_units
    if [ -n "$snapshot" ]; then
        mv -T "$state" "$snapshot.failed" && mv -T "$snapshot" "$state" && rm -rf "$snapshot.failed"
    fi
    if [ -z "$previous" ]; then
        deactivate
        rm -f "$home/current"
        systemctl daemon-reload
        step "Nothing is installed"
        return
    fi
    activate "$previous" "$(usual_screen)"
    if start_daemon; then
        step "Rolled back: the earlier release is running, with the gallery as it was"
    else
        step "Rolled back, but the earlier release does not start either; run: sudo kiosk doctor"
    fi
    start_rest "$(usual_screen)"
}

finish() {
    local status=$?
    set +e
    trap '' INT TERM HUP PIPE
    [ -z "$changing" ] || roll_back
    [ -z "$release" ] || rm -rf "$release"
    rm -rf "$work"
    exit $((status ? 2 : 0))
}

uninstall() {
    stop_units
    deactivate
    rm -f "$root/etc/udev/rules.d/99-kiosk-doors.rules"
    rm -rf "$home"
    systemctl daemon-reload
    udevadm control --reload
}

purge() {
    rm -rf "$config" "$state" "$state".before-* "$backups" "$units"/kiosk{,-*}.{service,socket,timer}.d
    while read -r kind name _; do
        if [ "$kind" = u ] && getent passwd "$name" >/dev/null; then userdel "$name"; fi
        if [[ $kind = [ug] ]] && getent group "$name" >/dev/null; then groupdel "$name"; fi
    done <<<"$1"
}
