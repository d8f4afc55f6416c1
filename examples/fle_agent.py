"""An agent that solves an FLE lab task with one line: python examples/fle_agent.py [TASK]

It runs FLE's own gym environment on layoutkit's stand-in for the game, so the score is simulated. With a real server,
take the environment from `gym.make(TASK)` and call `install(env)`.
"""

import sys

from fle.env.gym_env.action import Action
from fle.env.gym_env.environment import FactorioGymEnv
from fle.eval.tasks.task_factory import TaskFactory

from layoutkit_fle import install, stand_in

task = TaskFactory.create_task(sys.argv[1] if len(sys.argv) > 1 else "iron_gear_wheel_throughput")
target = getattr(task.throughput_entity, "value", [task.throughput_entity])[0]
# A language model would write this, given layoutkit_fle.AGENT_PROMPT with the task's description.
program = f"print(build_factory({target!r}, {task.quota}))"

with stand_in() as game:
    task.setup(game.instance)
    env = FactorioGymEnv(game.instance, task, enable_vision=False)
    install(env, clock=game.clock)
    for step in range(1, task.trajectory_length + 1):
        _, reward, solved, _, info = env.step(Action(agent_idx=0, code=program))
        print(f"Step {step}: {info['result']}")
        if solved or info["error_occurred"]:
            break

print(f"{'Solved' if solved else 'Not solved'}: {reward:g} {target} a minute, for a quota of {task.quota} (simulated).")
sys.exit(not solved)
