import json

import pytest

from layoutkit import plan_factory, simulate
from layoutkit.cli import main


@pytest.fixture(scope="module")
def plan():
    return plan_factory("iron-gear-wheel", 90, inputs=["iron-plate"], effort="quick")


@pytest.fixture
def run(capsys, tmp_path):
    def command(text, *flags):
        (tmp_path / "saved").write_text(text, encoding="utf-8")
        with pytest.raises(SystemExit) as end:
            main(["simulate", str(tmp_path / "saved"), *flags])
        return end.value.code, *capsys.readouterr()

    return command


def test_a_plan_gives_one_json_object(run, plan):
    status, out, _ = run(plan.model_dump_json(), "--json")
    result = json.loads(out)

    assert status == 0
    assert (
        result["delivered_per_minute"]
        == result["produced_per_minute"]
        == {"iron-gear-wheel": pytest.approx(90, rel=0.003)}
    )
    assert 0 < result["warmup_seconds"] < 30


def test_a_bare_string_gets_a_table(run, plan):
    status, out, _ = run(plan.blueprint, "--block-seconds", "600")

    assert status == 0
    assert "Delivers: 90 iron-gear-wheel" in out
    assert "working" in out


def test_a_plan_that_misses_its_stated_rate_fails(run, plan):
    outputs = tuple(port.model_copy(update={"per_minute": 100}) for port in plan.outputs)

    status, out, _ = run(plan.model_copy(update={"outputs": outputs}).model_dump_json())

    assert status == 1
    assert "Short of its stated rate: iron-gear-wheel" in out


@pytest.mark.parametrize("flags", [("--block-seconds", "-1"), ("--block-seconds", "nan"), ("--time-limit", "0")])
def test_a_bad_time_is_refused(run, plan, flags):
    status, _, err = run(plan.blueprint, *flags)

    assert (status, "Give" in err) == (2, True)


def test_every_player_string_settles(shared_data):
    results = {path.stem: simulate(path) for path in sorted((shared_data / "players").glob("*.txt"))}

    assert [name for name, result in results.items() if not result.settled] == []
    assert [
        name for name, r in results.items() if not (any(r.delivered_per_minute.values()) or r.generated_watts)
    ] == []
    assert results["science-yellow"].delivered_per_minute == {"utility-science-pack": pytest.approx(90, rel=0.005)}
