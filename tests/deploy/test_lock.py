import re
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

PROJECT = Path(__file__).parents[2]
LOCK = (PROJECT / "deploy/requirements.txt").read_text()
ENTRIES = LOCK.replace("\\\n", " ").splitlines()


def pins(**system):
    requirements = [Requirement(entry.partition("--hash")[0]) for entry in ENTRIES]
    return {
        canonicalize_name(each.name): next(iter(each.specifier)).version
        for each in requirements
        if not each.marker or each.marker.evaluate(system)
    }


def wanted(lines, extras):
    for requirement in map(Requirement, lines):
        if requirement.name == "kiosk":
            yield from wanted([line for extra in requirement.extras for line in extras[extra]], extras)
        else:
            yield requirement


def test_every_library_is_pinned_by_hash_and_no_index_is_named():
    assert all(re.match(r"[\w-]+==\S+ .*--hash=sha256:", entry) for entry in ENTRIES)
    assert "://" not in LOCK


@pytest.mark.parametrize("python", ["3.11", "3.12", "3.13", "3.14"])
@pytest.mark.parametrize("processor", ["x86_64", "aarch64"])
def test_the_lock_meets_the_projects_requirements(python, processor):
    system = {"python_version": python, "python_full_version": f"{python}.2", "platform_machine": processor}
    system["sys_platform"] = "linux"
    project = tomllib.loads((PROJECT / "pyproject.toml").read_text())["project"]
    locked = pins(**system)
    for each in wanted([*project["dependencies"], "kiosk[doors]"], project["optional-dependencies"]):
        if not each.marker or each.marker.evaluate(system):
            assert locked.get(canonicalize_name(each.name), "0") in each.specifier, f"{each}: run deploy/lock.sh"
            assert canonicalize_name(each.name) in locked, f"{each}: run deploy/lock.sh"
    assert ("pyrealsense2" in locked) == (processor == "x86_64" or python == "3.12")
