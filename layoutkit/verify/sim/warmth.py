"""Whether the heat networks are steady. Stored heat can carry a plant for long, and cold pipes can hide one."""

import numpy as np

from layoutkit.verify.sim.reading import Reading
from layoutkit.verify.sim.running import Running

_DRIFT = 1.5e-3  # the share of its reactors' rating that may still pile up in a network, or run out of it
_LEAST = 20.0  # joules a tick, for a network that has only a port


def heat_is_steady(run: Running, reading: Reading) -> bool:
    """No network cools. One that warms, as it does where there is heat to spare, has nothing that waits for that."""
    cells = run.rows["cells"]
    gains = (reading.last.temperatures - reading.first.temperatures) * cells["capacity"] / reading.ticks
    for network in run.rows["heat_networks"]:
        own = slice(network["first_cell"], network["end_cell"])
        tolerance = max(_DRIFT * np.maximum(cells["joules"][own], 0).sum(), _LEAST)
        waits = network["wanting_at"] >= reading.first.tick
        if -gains[own].sum() > tolerance or (waits and np.maximum(gains[own], 0).sum() > tolerance):
            return False
    return True
