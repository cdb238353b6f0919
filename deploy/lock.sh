#!/bin/bash
# Pins the appliance's Python libraries in deploy/requirements.txt, and checks that each supported system has wheels.
# Usage: deploy/lock.sh [--upgrade]        Needs uv and a package index.
set -euo pipefail
cd "$(dirname "$(readlink -f "$0")")/.."

# No header, because it would record the index of whoever ran this. Each Python gets the newest versions that it can run.
uv pip compile --quiet pyproject.toml deploy/requirements.in --extra doors --output-file deploy/requirements.txt \
    --universal --python-version 3.11 --generate-hashes --no-header --no-annotate "$@"

# Python and glibc of Debian 12, Ubuntu 24.04 and Debian 13, and then the newest Python that has every library.
for system in 3.11:2_36 3.12:2_39 3.13:2_40 3.14:2_40; do
    for processor in x86_64 aarch64; do
        pins=$(uv pip compile --quiet deploy/requirements.txt --no-header --no-annotate \
            --only-binary :all: --no-binary evdev \
            --python-version "${system%:*}" --python-platform "$processor-manylinux_${system#*:}")
        echo "Python ${system%:*} on $processor: $(wc -l <<<"$pins") libraries," \
            "$(grep ^pyrealsense2 <<<"$pins" || echo no RealSense)"
    done
done
