import json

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
