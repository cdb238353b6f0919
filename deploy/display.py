"""`hold` shows the kiosk's console and disables the keys that lead away from it; `release` undoes that."""

import fcntl
import os
import sys
from pathlib import Path

VT_ACTIVATE, VT_WAITACTIVE, VT_LOCKSWITCH, VT_UNLOCKSWITCH = 0x5606, 0x5607, 0x560B, 0x560C  # linux/vt.h
LOGIN_CONSOLE, KIOSK_CONSOLE = 1, 7  # logind offers a login on 1 to 6 only
SYSRQ = Path("/proc/sys/kernel/sysrq")
USUAL_SYSRQ = Path("/run/kiosk-display/sysrq")

console = os.open("/dev/tty0", os.O_RDWR | os.O_NOCTTY)
fcntl.ioctl(console, VT_UNLOCKSWITCH)
if sys.argv[1] == "hold":
    fcntl.ioctl(console, VT_ACTIVATE, KIOSK_CONSOLE)
    fcntl.ioctl(console, VT_WAITACTIVE, KIOSK_CONSOLE)
    fcntl.ioctl(console, VT_LOCKSWITCH)
    if SYSRQ.exists():
        USUAL_SYSRQ.write_text(SYSRQ.read_text())
        SYSRQ.write_text("0")
else:
    fcntl.ioctl(console, VT_ACTIVATE, LOGIN_CONSOLE)
    if USUAL_SYSRQ.exists():
        SYSRQ.write_text(USUAL_SYSRQ.read_text())
