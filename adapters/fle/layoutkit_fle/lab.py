"""FLE's lab tasks, each solved by one call that is repeated until FLE's own check passes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from fle.commons.constants import REWARD_OVERRIDE_KEY
from fle.eval.tasks.task_definitions.lab_play.throughput_tasks import list_throughput_tasks
from fle.eval.tasks.task_factory import TaskFactory

from layoutkit import InputError, match_name, suggestion
from layoutkit_fle.agent import install
from layoutkit_fle.planning import name_of
from layoutkit_fle.session import STEP_SECONDS, Session, find_session
from layoutkit_fle.speed import server_speed

_HELD_PART = 5  # minutes; the chests and tanks are emptied after each, and each must meet the quota
_EMPTY = """/silent-command for _, store in pairs(game.surfaces[1].find_entities_filtered{
  force = "player", type = {"container", "storage-tank"}}) do
  if store.type == "container" then store.clear_items_inside() else store.clear_fluid_inside() end
end"""


@dataclass(frozen=True, slots=True)
class TaskOutcome:
    task: str
    target: str
    quota: float
    passed: bool  # by FLE's `verify`, in time, and held afterwards
    verified: float  # the best minute, by FLE's `verify`
    held: float | None  # a game minute, in the worst part of the time after
    steps: int
    longest_step: float  # seconds
    entities: int
    crafted: int
    output: str  # of the last program


def task_keys(names: list[str]) -> list[str]:
    """FLE's keys for tasks named by key or by target; all of them for none."""
    keys = {key: key for key in list_throughput_tasks()}
    known = keys | {name_of(TaskFactory.create_task(key).throughput_entity): key for key in keys}
    known |= {key.removesuffix("_throughput"): key for key in keys}
    spelt = {name.replace("_", "-"): key for name, key in known.items()}
    chosen = []
    for name in names:
        if (match := match_name(name, spelt)) is None:
            raise InputError(f"Unknown task '{name}'.{suggestion(name, known)} `layoutkit-fle tasks` lists them.")
        chosen.append(spelt[match])
    return chosen or sorted(keys)


def run_task(
    instance: Any, key: str, clock: Callable[[], float], hold_minutes: int, tell: Callable[[str], None]
) -> TaskOutcome:
    """Steps as FLE's gym environment does: a program with a time limit, and then `verify`."""
    task = TaskFactory.create_task(key)
    task.setup(instance)
    install(instance, clock=clock)
    target, durations = name_of(task.throughput_entity), list[float]()
    program = f"report = build_factory({target!r}, {task.quota})\nprint(report)"
    while True:
        instance.namespace.report, started = None, clock()
        score, _, output = instance.eval(program, timeout=STEP_SECONDS)
        durations.append(clock() - started)
        report = instance.namespace.report
        tell(f"{key}, step {len(durations)}: {output if report is None else report}")
        verdict = None if durations[-1] > STEP_SECONDS else task.verify(score, instance, {})
        if (
            verdict is None
            or report is None
            or (verdict.success and report)
            or len(durations) >= task.trajectory_length
        ):
            break
    success = verdict is not None and verdict.success
    held = _hold(find_session(instance), target, hold_minutes) if success and hold_minutes else None
    return TaskOutcome(
        task=key,
        target=target,
        quota=task.quota,
        passed=success and (held is None or held >= task.quota),
        verified=verdict.meta[REWARD_OVERRIDE_KEY] if verdict else 0,
        held=held,
        steps=len(durations),
        longest_step=max(durations),
        entities=0 if report is None else report.total,
        crafted=0 if report is None else sum(report.crafted.values()),
        output=output,
    )


def _hold(session: Session, target: str, minutes: int) -> float:
    """The character stands idle. The outputs are emptied by script, since no agent tool can drain a tank."""
    rates, speed = [], server_speed(session)
    for left in range(minutes, 0, -_HELD_PART):
        session.instance.rcon_client.send_command(_EMPTY)
        start, before = session.surveyor.production()
        session.namespace.sleep(round(60 * min(left, _HELD_PART) / speed))
        end, after = session.surveyor.production()
        rates.append((after[target] - before[target]) * 3600 / max(end - start, 1))
    return min(rates)
