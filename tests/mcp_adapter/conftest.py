import os
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

ROOT = Path(__file__).resolve().parents[2]


@pytest.fixture(scope="session")
def anyio_backend():
    return "asyncio"


@pytest.fixture(scope="session")
def stand_in():
    pytest.importorskip("mcp")
    return SimpleNamespace(**runpy.run_path(str(Path(__file__).with_name("factorio_mcp_stand_in.py"))))


@pytest.fixture(scope="session")
def environment():
    """For a process that runs this checkout."""
    return os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), str(ROOT / "adapters" / "mcp")])}
