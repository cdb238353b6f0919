import shutil
import subprocess
import tarfile
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(
    not (shutil.which("dpkg") and Path("/usr/bin/python3").exists()), reason="needs Debian or Ubuntu"
)

# Stands in for the product. Its daemon rewrites the gallery, as a migration would, and may then fail.
PROGRAM = """
import sys
from pathlib import Path

def main():
    gallery = Path({root!r}, "var/lib/kiosk/gallery.db")
    if sys.argv[1] == "daemon" and gallery.exists():
        gallery.write_text(gallery.read_text() + " {version}")
    return sys.argv[1] == {fails!r}
"""


class Scratch:
    def __init__(self, folder):
        self.root, self.bundle = folder / "root", folder / "a bundle"
        self.gallery = self.root / "var/lib/kiosk/gallery.db"
        self.current = self.root / "opt/kiosk/current"
        for name in ("deploy", "systemd"):
            shutil.copytree(PROJECT / name, self.bundle / name)
        (self.bundle / "docs").mkdir()
        tarfile.open(self.bundle / "libraries.tar.gz", "w:gz").close()

    def run(self, script):
        command = [
            "bash",
            "-c",
            f'. "$0" "$@"; {script}',
            Path(__file__).with_name("scratch.sh"),
            self.root,
            self.bundle,
        ]
        return subprocess.run(command, capture_output=True, text=True)

    def install(self, version, fails=""):
        package = self.bundle.with_name("package")
        for name, text in {
            "cli/main.py": PROGRAM.format(root=str(self.root), version=version, fails=fails),
            "config/kiosk.toml": f"# {version}",
        }.items():
            (package / name).parent.mkdir(parents=True, exist_ok=True)
            (package / name).write_text(text)
        with tarfile.open(self.bundle / "kiosk.tar.gz", "w:gz") as archive:
            archive.add(package, "kiosk")
        return self.run("trap finish EXIT; unpack_release; change_over")

    def files(self):
        return {
            str(path.relative_to(self.root)): path.readlink() if path.is_symlink() else path.read_bytes()
            for path in self.root.rglob("*")
            if (path.is_symlink() or path.is_file()) and path.name != "calls" and path.suffix != ".pyc"
        }

    def calls(self):
        return (self.root / "calls").read_text()


@pytest.fixture
def empty(tmp_path):
    return Scratch(tmp_path)


@pytest.fixture
def installed(empty):
    result = empty.install("one")
    assert result.returncode == 0, result.stderr
    empty.gallery.write_text("people")
    return empty


def test_a_first_install_enables_one_screen_but_leaves_the_display_alone(installed):
    assert (installed.root / "usr/local/bin/kiosk").exists()
    assert (installed.root / "var/lib/kiosk").stat().st_mode & 0o777 == 0o700
    enabled = next(line for line in installed.calls().splitlines() if " enable " in line).split()
    assert {"kiosk.service", "kiosk-backup.timer", "kiosk-public.socket", "kiosk-screen-console.service"} <= set(
        enabled
    )
    assert "kiosk-screen-cage.service" not in enabled
    assert not any(line.startswith("start") and "screen" in line for line in installed.calls().splitlines())


def test_an_upgrade_backs_up_first_and_keeps_settings_and_one_earlier_release(installed):
    for version in ("two", "three"):
        assert installed.install(version).returncode == 0
    assert installed.gallery.read_text() == "people two three"
    assert (installed.root / "etc/kiosk/kiosk.toml").read_text() == "# one"
    assert installed.calls().index("start kiosk-backup.service") < installed.calls().index("stop ")
    assert len(list(installed.current.with_name("releases").iterdir())) == 2
    assert [path.name for path in (installed.root / "var/lib").iterdir()] == ["kiosk"]


@pytest.mark.parametrize("fails", ["settings", "keys", "daemon", "status"])
def test_a_failed_upgrade_leaves_every_file_as_it_was(installed, fails):
    before = installed.files()
    (installed.bundle / "systemd/kiosk-new.service").write_text("[Install]\n")
    assert installed.install("two", fails).returncode == 2
    restarted = {} if fails == "settings" else {"var/lib/kiosk/gallery.db": b"people one"}
    assert installed.files() == before | restarted


def test_a_failed_first_install_leaves_no_program_or_unit(empty):
    assert empty.install("one", fails="daemon").returncode == 2
    assert all(name.startswith("etc/kiosk/") for name in empty.files())


def test_uninstalling_keeps_the_gallery_for_a_reinstall(installed):
    assert installed.run("uninstall").returncode == 0
    assert set(installed.files()) == {"etc/kiosk/kiosk.toml", "etc/kiosk/foot.ini", "var/lib/kiosk/gallery.db"}
    assert installed.install("two").returncode == 0
    assert installed.gallery.read_text() == "people two"


def test_a_gallery_without_its_key_gets_the_program_that_recovers_it(installed):
    installed.run("uninstall")
    assert installed.install("two", fails="keys").returncode == 0
    assert installed.current.is_dir() and installed.gallery.read_text() == "people"


def test_purging_leaves_nothing(installed):
    assert installed.run('uninstall; purge "u kiosk"').returncode == 0
    assert installed.files() == {}


@pytest.mark.parametrize(
    ("harm", "words"),
    [
        ("echo >>systemd/kiosk.service", "damaged"),
        ("rm SHA256SUMS", "whole bundle"),
        ("echo pi >platform", "made for pi"),
    ],
)
def test_a_damaged_or_foreign_bundle_is_refused(empty, harm, words):
    sealed = 'cd "$source"; platform >platform; sha256sum systemd/* >SHA256SUMS'
    assert empty.run(f"{sealed}; check_bundle").returncode == 0
    result = empty.run(f"{sealed}; {harm}; check_bundle")
    assert result.returncode == 2 and words in result.stderr


@pytest.mark.skipif(not shutil.which("shellcheck"), reason="needs shellcheck")
def test_shellcheck_has_no_complaint():
    result = subprocess.run(["shellcheck", "-x", *PROJECT.glob("deploy/**/*.sh")], cwd=PROJECT, capture_output=True)
    assert result.returncode == 0, result.stdout.decode()
