#!/bin/sh
# Run as root in the deployment VM, from this folder. $MODULES holds what build_gpio_sim.sh made.
set -eu
modprobe -a uinput evdev configfs
insmod "$MODULES/gpio_sim.ko"
mountpoint -q /sys/kernel/config || mount -t configfs none /sys/kernel/config
exec /opt/kiosk/current/bin/python -B in_vm.py
