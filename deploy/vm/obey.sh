#!/bin/bash
# In the VM: runs each base64 line from the host as a script, and answers with its status and base64 output.
port=/dev/virtio-ports/obey
until [ -e $port ]; do sleep 0.2; done
exec 3<>$port
while true; do
    read -r script <&3 || { sleep 0.2; continue; }  # the port reads as ended while no host is connected
    bash -euo pipefail -c "$(base64 -d <<<"$script")" </dev/null >/run/obey.out 2>&1 3>&-
    echo "$? $(base64 -w0 /run/obey.out)" >&3
    rm /run/obey.out
done
