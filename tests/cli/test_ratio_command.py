import json
import signal
import subprocess
import sys

import pytest

from layoutkit.cli import main
from layoutkit.cli.output import interruptible


@pytest.fixture
def run(capsys):
    def command(*words):
        with pytest.raises(SystemExit) as end:
            main(words)
        return end.value.code, *capsys.readouterr()

    return command


def test_json_holds_exact_fractions_as_strings(run):
    status, out, _ = run("ratio", "gears", "1/s", "--from", "iron-plate", "--json")
    result = json.loads(out)

    assert status == 0
    assert result["machines"]["iron-gear-wheel"].items() >= {"machine": "assembling-machine-2", "count": "2/3"}.items()
    assert (result["inputs"], result["surplus"]) == ({"iron-plate": "120"}, {})


def test_names_need_no_quotes(run):
    _, out, _ = run("ratio", "assembling", "machine", "2", "5", "red", "science", "1/s", "--json")

    assert json.loads(out)["targets"] == {"assembling-machine-2": "5", "automation-science-pack": "60"}


def test_flags_override_a_request_file(run, tmp_path):
    path = tmp_path / "request.json"
    path.write_text(json.dumps({"targets": {"gear": 60}, "tier": "early", "inputs": ["iron"]}), encoding="utf-8-sig")

    _, out, _ = run("ratio", "--request", str(path), "--tier", "late", "--modules", "prod3", "--beacons", "8")

    assert "assembling-machine-3" in out
    assert "4 productivity-module-3; 8 beacons with 2 speed-module-3" in out
    assert "ore" not in out


def test_a_supply_needs_no_rate(run):
    _, out, _ = run("ratio", "green", "circuits", "--supply", "iron=2 red belts,copper=1800")

    assert "Makes: electronic-circuit 1,200/min" in out


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["gear", "-5"], 2, "above zero"),
        (["gear", "lots"], 2, "not a number"),
        (["60", "gear"], 2, "no target before it"),
        (["gaer", "5"], 2, "iron-gear-wheel"),
        ([], 2, "Say what to make"),
        (["--request", "no such file.json"], 2, "Cannot read"),
        (["gear", "5", "--game", "1.1"], 2, "base-2.0"),
        (["lubricant", "5", "--surplus", "none"], 1, "light-oil"),
    ],
)
def test_a_failure_gives_its_status_and_cause(run, words, status, cause):
    code, out, err = run("ratio", *words, "--json")

    assert code == status
    assert cause in err
    assert cause in json.loads(out)["error"]


def test_a_pack_made_by_the_command_can_be_used(run, tmp_path):
    path = str(tmp_path / "new" / "pack.json")

    assert run("pack", "-o", path)[0] == 0
    assert "iron-ore 10/min" in run("ratio", "gear", "5", "--game", path)[1]


def test_ratio_loads_no_heavy_library():
    command = [sys.executable, "-X", "importtime", "-m", "layoutkit", "ratio", "gear", "5"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}

    assert "pydantic" in loaded
    assert not loaded & {"numba", "draftsman", "networkx", "shapely", "pandas", "PIL"}


def test_the_first_ctrl_c_cancels_and_the_second_interrupts():
    with interruptible() as control:
        signal.raise_signal(signal.SIGINT)
        assert control.stopped
        with pytest.raises(KeyboardInterrupt):
            signal.raise_signal(signal.SIGINT)
