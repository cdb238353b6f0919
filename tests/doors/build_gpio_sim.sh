#!/bin/sh
# Builds the kernel's simulated GPIO chip for the test VM, because Debian's kernels leave it out.
# Usage: build_gpio_sim.sh KERNEL_RELEASE OUT_DIR      Needs the package linux-headers-KERNEL_RELEASE.
set -eu
release=$1
module=$(realpath "$2")/gpio_sim.ko
source=linux-source-$(echo "$release" | cut -d. -f1,2)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

apt-get download "$source"
dpkg-deb --extract "$source"_*.deb .
tar -xf "usr/src/$source.tar.xz" --occurrence=1 --transform 's|.*/||' \
    "$source/drivers/gpio/gpio-sim.c" "$source/drivers/gpio/gpiolib.h" "$source/kernel/irq/irq_sim.c"
# The simulated interrupts are normally built into the kernel, and use one function that modules may not call.
sed -i 's/handle_simple_irq(irq_to_desc(irqnum))/generic_handle_irq(irqnum)/' irq_sim.c
printf 'obj-m := gpio_sim.o\ngpio_sim-y := gpio-sim.o irq_sim.o\n' > Kbuild
make -C "/usr/src/linux-headers-$release" M="$work" modules
cp gpio_sim.ko "$module"
