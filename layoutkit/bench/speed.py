"""Times whole commands, from start to exit, beside those of another installed layoutkit."""

import json
import os
import shlex
import shutil
import subprocess
import sys
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryFile

from layoutkit.model.errors import InputError
from layoutkit.model.value import Value

OURS = (sys.executable, "-m", "layoutkit")
_SCIENCES = "red science,green science,military science,blue science,purple science,yellow science"
_LATE_GAME = '--tier late --capacity-level 7 --modules "4x prod 3,4x speed 3" --beacons 8'
_BLUE = 'plan "chemical science"'


@dataclass(frozen=True, slots=True)
class SpeedCase:
    name: str
    command: str
    ours_only: str = ""  # flags for what is the first release's default
    compiles: bool = False
    on_request: bool = False  # too long to run unless it is named


CASES = (
    SpeedCase("first-run", f"{_BLUE} 60", compiles=True),
    SpeedCase("one-machine", "plan gears 30 --from iron --effort quick"),
    SpeedCase("quick-100", f"{_BLUE} 60 --effort quick"),
    SpeedCase("normal-100", f"{_BLUE} 60"),
    SpeedCase("normal-300", f"{_BLUE} 185"),
    SpeedCase("dense-100", f"{_BLUE} 60", "--style dense --premixed"),
    SpeedCase("sciences-1k", f'plan "{_SCIENCES}" 1000 {_LATE_GAME}'),
    SpeedCase("sciences-10k", f'plan "{_SCIENCES}" 10000 {_LATE_GAME}', on_request=True),
)


class Timing(Value):
    seconds: float
    cpu_seconds: float | None  # Windows tells neither this nor the memory
    peak_megabytes: int | None
    area: int

    def __str__(self) -> str:
        used = f"{self.cpu_seconds:7.1f} CPU s{self.peak_megabytes:7,} MB" if self.peak_megabytes else ""
        return f"{self.seconds:7.1f} s{used}{self.area:10,} tiles"


def chosen_cases(names: Sequence[str]) -> list[SpeedCase]:
    if unknown := set(names) - {case.name for case in CASES}:
        raise InputError(f"There is no case '{min(unknown)[:60]}'. Choose from {', '.join(c.name for c in CASES)}.")
    return [case for case in CASES if (case.name in names if names else not case.on_request)]


def time_case(case: SpeedCase, program: Sequence[str], cache: Path) -> Timing:
    """`cache` is this program's own. Its kernels are kept from case to case, and its solved cells are not."""
    if case.compiles:
        shutil.rmtree(cache, ignore_errors=True)
    elif not cache.exists():
        _timed([*program, *shlex.split(f"{_BLUE} 10")], cache)
    shutil.rmtree(cache / "cells", ignore_errors=True)
    return _timed([*program, *shlex.split(case.command), *shlex.split(case.ours_only * (program == OURS))], cache)


def _timed(command: Sequence[str], cache: Path) -> Timing:
    with TemporaryFile() as output, TemporaryFile() as errors:
        began, cpu_seconds, megabytes = time.perf_counter(), None, None
        settings = os.environ | {"LAYOUTKIT_CACHE": str(cache)}
        with subprocess.Popen([*command, "--json"], stdout=output, stderr=errors, env=settings) as process:
            if sys.platform != "win32":
                _, status, used = os.wait4(process.pid, 0)
                process.returncode, cpu_seconds = os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime
                megabytes = used.ru_maxrss // (2**20 if sys.platform == "darwin" else 2**10)
        seconds = time.perf_counter() - began
        output.seek(0)
        errors.seek(0)
        try:
            plan = json.load(output)
            area = plan["width"] * plan["height"]
        except (ValueError, KeyError, TypeError):
            said = errors.read().decode(errors="replace").strip().rpartition("\n")[2]
            raise InputError(f"`{shlex.join(command)}` gave no plan. Check that it runs by hand. {said}") from None
    return Timing(seconds=seconds, cpu_seconds=cpu_seconds, peak_megabytes=megabytes, area=area)
