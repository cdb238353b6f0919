#!/bin/bash
# Makes a folder from which a machine with no network can install kiosk.
# Run it on the same release of Debian or Ubuntu, and the same kind of processor, as that machine.
#
# Usage: deploy/bundle.sh FOLDER [--no-debs]
#
#   --no-debs   leave out the system's packages, for a machine that can reach its own package mirror
#
# Run again on the same folder, it keeps the libraries unless their pins have changed.
set -euo pipefail
umask 022
project=$(dirname "$(dirname "$(readlink -f "$0")")")
# shellcheck source=deploy/common.sh
. "$project/deploy/common.sh"

out='' debs=yes
for argument; do
    case $argument in
        -h | --help) usage ;;
        --no-debs) debs=no ;;
        -*) fail "$argument: no such option; see --help" ;;
        *) out=$(realpath -m "$argument") ;;
    esac
done
[ -n "$out" ] || fail "name the folder to make; see --help"
[ -f "$project/pyproject.toml" ] || fail "$project: this is a bundle already; run this from a checkout"
[ -f "$out/platform" ] || [ -z "$(ls -A "$out" 2>/dev/null)" ] || fail "$out: holds other files; name a new folder"
missing=$(missing_packages "${build_packages[@]}" | xargs)
[ -z "$missing" ] || fail "build tools are missing; run: sudo apt-get install $missing"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# Installs into a fresh folder and packs it. Bytecode is compiled here, because the services cannot write any.
pack() {
    local name=$1
    shift
    "$work/tools/bin/pip" install --quiet --disable-pip-version-check --no-deps --target "$work/$name" "$@"
    rm -rf "${work:?}/$name/bin"
    tar -C "$work/$name" --owner=0 --group=0 -I 'gzip -1' -cf "$work/$name.tar.gz" .
    mv "$work/$name.tar.gz" "$out/"
}

# Every package that an empty system would need, so that it does not matter what this one has.
fetch_debs() {
    mkdir -p "$work/debs/partial"
    apt-get -qq install --download-only --yes --no-install-recommends -o Debug::NoLocking=1 \
        -o Dir::State::status=/dev/null -o Dir::Cache::archives="$work/debs" -o APT::Sandbox::User="$(id -un)" \
        "${base_packages[@]}" "${cage_packages[@]}" ||
        fail "the system's packages could not be fetched; run: sudo apt-get update"
    mkdir "$out/debs"
    for deb in "$work"/debs/*.deb; do
        name=$(basename "${deb//%/_}")  # apt would read %3a as an escape
        mv "$deb" "$out/debs/$name"
        dpkg-deb --field "$out/debs/$name"
        printf 'Filename: ./%s\nSize: %s\nSHA256: %s\n\n' "$name" "$(stat -c %s "$out/debs/$name")" \
            "$(sha256sum <"$out/debs/$name" | cut -d' ' -f1)"
    done >"$out/debs/Packages"
}

mkdir -p "$out"
if [ "$(cat "$out/platform" 2>/dev/null)" != "$(platform)" ] ||
    ! cmp -s "$project/deploy/requirements.txt" "$out/deploy/requirements.txt"; then
    rm -f "$out/libraries.tar.gz"
fi
rm -rf "$out"/{SHA256SUMS,debs,deploy,systemd,docs}
platform >"$out/platform"
/usr/bin/python3 -m venv "$work/tools"

if [ ! -f "$out/libraries.tar.gz" ]; then
    step "Fetching the pinned libraries"
    pack libraries --require-hashes --only-binary :all: --no-binary evdev -r "$project/deploy/requirements.txt"
fi
step "Building kiosk"
pack kiosk "$project"
if [ $debs = yes ]; then
    step "Fetching the system's packages"
    fetch_debs
fi
tar -C "$project" --exclude=deploy/vm --exclude=__pycache__ -c deploy systemd docs | tar -C "$out" --no-same-owner -x
(cd "$out" && find . -type f -print0 | sort -z | xargs -0 sha256sum) >"$work/SHA256SUMS"
mv "$work/SHA256SUMS" "$out/"
step "Made $out for $(platform)"
