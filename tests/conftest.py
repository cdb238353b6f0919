import os
from pathlib import Path

import pytest
from hypothesis import settings

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
os.environ.setdefault("OPENCV_FOR_THREADS_NUM", "1")
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of reference data, which is not part of the project."""
    folder = Path(os.environ.get("KIOSK_TEST_DATA", Path(__file__).parents[2] / "shared")).resolve()
    if not (folder / "real").is_dir():
        pytest.skip("needs the reference data: set KIOSK_TEST_DATA")
    return folder


@pytest.fixture(scope="session")
def recognizer():
    from kiosk import Recognizer

    return Recognizer()


@pytest.fixture(scope="session")
def studio(shared):
    from kiosk.simulation.sessions import Studio

    return Studio(shared / "faces" / "ict_face_model.npz")
