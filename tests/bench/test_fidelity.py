import json

import pytest

from layoutkit.cli import main


def bench(capsys, data):
    with pytest.raises(SystemExit) as end:
        main(["bench", "fidelity", "--data", str(data), "--entities", "1", "--json"])
    return end.value.code, json.loads(capsys.readouterr().out)


def test_every_published_run_is_matched(capsys, shared_data):
    status, result = bench(capsys, shared_data)

    assert (status, result["missed"]) == (0, [])
    assert len({comparison["case"] for comparison in result["comparisons"]}) == 118


@pytest.mark.parametrize(("measured", "missed"), [(2.5, []), (2.3, ["rig"])])
def test_a_rig_is_judged_against_its_measurement(capsys, tmp_path, measured, missed):
    names = ("steel-chest", "fast-inserter", "steel-chest")
    entities = [{"name": n, "position": {"x": 0.5, "y": y + 0.5}, "entity_number": y + 1} for y, n in enumerate(names)]
    rig = {
        "id": "rig", "kind": "chest-to-chest", "grade": "A", "space_age": None, "blueprint": None,
        "entities": entities,
        "entity_counts": {"steel-chest": 2, "fast-inserter": 1},
        "feeds": [{"item": "coal", "tile": [0, 0], "mode": "chest-full"}],
        "drains": [{"item": "coal", "tile": [0, 2], "mode": "chest-void"}],
        "research": {"hand_size": {"regular": 1, "bulk": 2, "stack": 6}, "recipe_productivity": {}},
        "measured": {"delivered_per_s": {"coal": measured}},
    }  # fmt: skip
    for name, cases in (("factories.json", []), ("rigs.json", [rig])):
        (tmp_path / name).write_text(json.dumps({"cases": cases}), encoding="utf-8")

    status, result = bench(capsys, tmp_path)

    assert (status, result["missed"]) == (len(missed), missed)
