"""A virtual machine with a TPM, a display, a keyboard, a speaker and no network card."""

import base64
import json
import os
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path

PATIENCE_S = 1800  # emulation on a busy host


class Failed(Exception):
    pass


def wait_for(condition: Callable[[], object], what: str) -> None:
    deadline = time.monotonic() + PATIENCE_S
    while not condition():
        if time.monotonic() > deadline:
            raise Failed(f"gave up waiting for {what}")
        time.sleep(0.1)


class Machine:
    """`base` holds what base.sh made. `folder` takes the disk and the TPM, and its `payload` shows as /mnt."""

    def __init__(self, base: Path, folder: Path) -> None:
        self.base, self.folder = base, folder
        self.console = folder / "console.log"
        self._processes: list[subprocess.Popen[bytes]] = []

    def wipe(self) -> None:
        (self.folder / "tpm2-00.permall").unlink(missing_ok=True)
        create = ["qemu-img", "create", "-q", "-f", "qcow2", "-F", "raw", "-b", str(self.base / "base.img")]
        subprocess.run([*create, "disk.qcow2"], cwd=self.folder, check=True)

    def boot(self) -> None:
        for name in ("tpm", "obey", "qmp"):
            (self.folder / f"{name}.sock").unlink(missing_ok=True)
        self._launch(
            ["swtpm", "socket", "--tpm2", "--tpmstate", "dir=.", "--ctrl", "type=unixio,path=tpm.sock"], "tpm.sock"
        )
        kvm = os.access("/dev/kvm", os.W_OK) and {"vmx", "svm"} & set(Path("/proc/cpuinfo").read_text().split())
        # Emulated vector instructions are slower than plain ones; NumPy needs those up to SSE4.2.
        # With icount the guest's clock follows its instructions, so a busy host trips none of its watchdogs.
        options = f"""
            -machine q35 -m 3072 -nodefaults -nic none -display none -vga virtio -serial file:{self.console.name}
            {"-accel kvm -cpu host" if kvm else "-accel tcg -cpu Nehalem -icount shift=0"}
            -drive file=disk.qcow2,if=virtio -device virtio-rng-pci
            -audiodev wav,id=speaker,path=speaker.wav -device intel-hda -device hda-output,audiodev=speaker
            -virtfs local,path=payload,mount_tag=payload,security_model=none,readonly=on
            -chardev socket,id=tpm,path=tpm.sock -tpmdev emulator,id=tpm,chardev=tpm -device tpm-tis,tpmdev=tpm
            -chardev socket,id=obey,path=obey.sock,server=on,wait=off
            -device virtio-serial-pci -device virtserialport,chardev=obey,name=obey
            -qmp unix:qmp.sock,server=on,wait=off
        """
        kernel = ["-kernel", str(self.base / "kernel"), "-initrd", str(self.base / "initrd")]
        arguments = "root=/dev/vda rw console=ttyS0 quiet mitigations=off systemd.default_timeout_start_sec=600"
        self._launch(["qemu-system-x86_64", *options.split(), *kernel, "-append", arguments], "obey.sock")
        self.run("mount -t 9p -o trans=virtio,ro,msize=512000 payload /mnt")

    def cut_power(self) -> None:
        """Whatever the guest has not yet written to its disk is lost."""
        while self._processes:
            process = self._processes.pop()
            process.kill()
            process.wait()

    def run(self, script: str) -> str:
        """Runs it under bash as root, and returns what it printed."""
        with self._connect("obey.sock") as link:
            link.sendall(base64.b64encode(script.encode()) + b"\n")
            status, _, answer = link.makefile("rb").readline().partition(b" ")
        output = base64.b64decode(answer).decode(errors="replace")
        if status != b"0":
            raise Failed(f"{output}\n{script}: {f'exit status {status.decode()}' if status else 'the VM stopped'}")
        return output

    def press(self, *chords: str) -> None:
        """Keys as qemu names them, such as "ctrl-alt-f2"."""
        for chord in chords:
            self._monitor("send-key", keys=[{"type": "qcode", "data": key} for key in chord.split("-")])
            time.sleep(0.3)

    def photograph(self, name: str) -> None:
        self._monitor("screendump", filename=name, format="png")

    def shows(self, wanted: Callable[[int, int, int], bool]) -> bool:
        """Whether a hundredth of the display has such a red, green and blue."""
        time.sleep(1)
        self._monitor("screendump", filename="display.ppm")
        pixels = (self.folder / "display.ppm").read_bytes().split(b"\n", 3)[3]
        sample = [wanted(*pixels[start : start + 3]) for start in range(0, len(pixels), 3 * 97)]
        return 100 * sum(sample) > len(sample)

    def _launch(self, command: list[str], listens_on: str) -> None:
        process = subprocess.Popen(command, cwd=self.folder)
        self._processes.append(process)
        wait_for(lambda: (self.folder / listens_on).exists() or process.poll() is not None, command[0])
        if process.poll() is not None:
            raise Failed(f"{command[0]} did not start")

    def _connect(self, name: str) -> socket.socket:
        link = socket.socket(socket.AF_UNIX)
        link.settimeout(PATIENCE_S)
        link.connect(str(self.folder / name))
        return link

    def _monitor(self, command: str, **arguments: object) -> None:
        with self._connect("qmp.sock") as link:
            replies = (reply for reply in map(json.loads, link.makefile("rb")) if {"return", "error"} & set(reply))
            for request in ({"execute": "qmp_capabilities"}, {"execute": command, "arguments": arguments}):
                link.sendall(json.dumps(request).encode())
                if "error" in (reply := next(replies)):
                    raise Failed(f"{command}: {reply['error']['desc']}")
