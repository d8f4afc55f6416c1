import json
from pathlib import Path
from unittest.mock import Mock

import pytest

from layoutkit.cli import main


def run(capsys, *words):
    with pytest.raises(SystemExit) as stop:
        main(words)
    return stop.value.code, *capsys.readouterr()


def test_json_is_one_object_and_progress_goes_to_standard_error(capsys):
    status, out, err = run(capsys, "plan", "gears", "1/s", "--from", "iron plate", "--effort", "quick", "--json")

    plan = json.loads(out)
    assert status == 0
    assert [(port["item"], port["x"], port["per_minute"]) for port in plan["inputs"]] == [("iron-plate", 0, 120)]
    assert plan["hand_sizes"] == {"inserter": 1, "long-handed-inserter": 1, "fast-inserter": 1}
    assert "Proving" in err


def test_without_a_folder_the_blueprint_is_printed(capsys):
    _, out, _ = run(capsys, "plan", "iron plate", "30", "--effort", "quick")

    assert out.splitlines()[-1].startswith("0eN")


@pytest.mark.parametrize("words", [("irn plate", "30"), ("iron plate", "0"), ("iron plate", "1e9")])
def test_bad_input_exits_with_2_and_leaves_no_folder(capsys, tmp_path, words):
    status, _, err = run(capsys, "plan", *words, "-o", str(tmp_path / "out"))

    assert (status, err.startswith("Error: ")) == (2, True)
    assert not (tmp_path / "out").exists()


def test_a_file_in_place_of_the_folder_is_refused_and_kept(capsys, tmp_path):
    (tmp_path / "out").write_text("mine", encoding="utf-8")

    status, _, _ = run(capsys, "plan", "iron plate", "30", "-o", str(tmp_path / "out"))

    assert status == 2
    assert (tmp_path / "out").read_text(encoding="utf-8") == "mine"


def test_the_density_benchmark_compares_with_the_stated_areas(capsys, tmp_path):
    _, out, _ = run(
        capsys, "bench", "density", "plastic", "--effort", "quick", "--plot", str(tmp_path / "p.png"), "--json"
    )

    (case,) = json.loads(out)["cases"]
    assert case["of_human"] == case["area"] / 119
    assert (tmp_path / "p.png").read_bytes().startswith(b"\x89PNG")


GEARS = ("plan", "gears", "30", "--from", "iron plate", "--effort", "quick")


@pytest.mark.parametrize("name", ["plan.json", "blueprint.txt", "book.txt", "layout.png", "report.html"])
def test_a_file_that_is_no_saved_plans_is_refused_before_the_search(capsys, tmp_path, name):
    mine = '{"targets": {"gears": 30}}'
    (tmp_path / name).write_text(mine, encoding="utf-8")

    status, _, err = run(capsys, *GEARS, "-o", str(tmp_path))

    assert (status, name in err, "Machines to place" in err) == (2, True, False)
    assert {path.name: path.read_text(encoding="utf-8") for path in tmp_path.iterdir()} == {name: mine}


def test_a_folder_that_cannot_be_written_is_refused_before_the_search(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.TemporaryFile", Mock(side_effect=PermissionError(13, "Permission denied")))

    status, _, err = run(capsys, *GEARS, "-o", str(tmp_path))

    assert (status, "Permission denied" in err, "Machines to place" in err) == (2, True, False)


def test_a_plan_that_cannot_be_saved_after_all_is_printed(capsys, tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.write_bytes", Mock(side_effect=OSError(28, "No space left on device")))

    status, out, err = run(capsys, *GEARS, "-o", str(tmp_path))

    assert (status, "No space left" in err, out.splitlines()[-1][:3]) == (2, True, "0eN")
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize(
    "words",
    [("check", "FILE"), ("simulate", "FILE"), ("ratio", "TEXT", "5"), ("ratio", "--TEXT"), ("route", "TEXT")],
)
def test_escape_codes_never_reach_the_terminal(capsys, tmp_path, words):
    text = "\x1b[2Jiron\x9b\x07\r"
    plan = json.loads((Path(__file__).parents[1] / "plan" / "stored" / "format-1.json").read_text(encoding="utf-8"))
    plan["inputs"][0]["item"] = text
    (tmp_path / "plan.json").write_text(json.dumps(plan), encoding="utf-8")

    _, out, err = run(capsys, *(w.replace("TEXT", text).replace("FILE", str(tmp_path / "plan.json")) for w in words))

    assert "iron" in out + err
    assert (out + err).replace("\n", "").isprintable()
