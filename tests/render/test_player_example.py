import runpy
from pathlib import Path

from layoutkit import Plan


def test_the_player_example_saves_a_plan_with_its_picture_and_report(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["player.py", str(tmp_path)])

    runpy.run_path(str(Path(__file__).parents[2] / "examples" / "player.py"))

    plan = Plan.load(tmp_path)
    report = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert (tmp_path / "layout.png").read_bytes() == plan._repr_png_()
    assert plan.blueprint in report
    assert all(f'<section id="{name}">' in report for name in ("inputs", "history", "graph", "bill", "power"))
    assert {"iron-plate", "copper-plate"} <= {item for entity in plan.layout.entities for item in entity.carries}
