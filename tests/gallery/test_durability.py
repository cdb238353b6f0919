import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


def run(*command):
    done = subprocess.run(list(map(str, command)), cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_200_kills_lose_nothing_that_was_acknowledged(tmp_path):
    killed = json.loads(run(sys.executable, "-m", "tests.gallery.crashes", tmp_path, 200))
    assert sum(killed.values()) == 200
    assert all(killed[what] for what in ("enrol", "erase", "rotate", "restore", "restore anew"))


def test_writes_that_fail_leave_the_gallery_whole(tmp_path):
    assert run(sys.executable, "-m", "tests.gallery.full_disk", tmp_path, "limit") == "whole\n"


def test_a_full_disk_leaves_the_gallery_whole(tmp_path):
    """On a 2 MB file system that only this test's process can see."""
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=2m tmpfs "$0" && exec "$@"', tmp_path]
    if not shutil.which("unshare") or subprocess.run([*mounted, "true"], capture_output=True).returncode:
        pytest.skip("needs a private mount namespace")
    assert run(*mounted, sys.executable, "-m", "tests.gallery.full_disk", tmp_path, "fill") == "whole\n"
