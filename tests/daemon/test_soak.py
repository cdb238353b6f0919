"""The first few visits of `benchmarks/soak.py`."""

from tests.daemon.rig import Rig
from tests.daemon.soak import CONFIG, UNLIMITED, Soak


def test_every_kind_of_visit_and_fault_gets_its_right_verdict(tmp_path):
    with UNLIMITED, Rig(tmp_path, CONFIG) as rig:
        soak = Soak(rig, population=6)
        soak.run(list(soak.weights) * 2)
    assert set(soak.outcomes) == {"granted", "refused", "fault", "cancelled"}
