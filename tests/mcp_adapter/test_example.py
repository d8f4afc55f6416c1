import runpy
from pathlib import Path

import pytest


def test_the_agent_example_plans_pages_and_routes(environment, monkeypatch, capfd):
    pytest.importorskip("mcp")
    monkeypatch.setenv("PYTHONPATH", environment["PYTHONPATH"])

    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "mcp_agent.py"))

    printed = capfd.readouterr().out
    assert "simulated {'automation-science-pack'" in printed
    assert "the feeding belts need {'transport-belt'" in printed
