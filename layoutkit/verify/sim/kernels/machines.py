"""Assemblers, furnaces, drills, boilers and labs."""

from layoutkit.jit.decorators import kernel
from layoutkit.verify.sim.kernels.clock import begin, still_busy
from layoutkit.verify.sim.kernels.fluids import stir
from layoutkit.verify.sim.kernels.stores import burn, kindle, note_glut, rouse_feeders, rouse_takers, stock, tally
from layoutkit.verify.sim.state import BLOCKED, PRODUCT, STARVED, TINY, WORKING, Holder, JobRow, World


@kernel
def run_machine(w: World, number: int, machine: Holder) -> None:
    actor = w.actors[number]
    if machine.state == WORKING:
        machine.working += (w.tick - machine.since) * actor.pace
    elif machine.state == BLOCKED:
        machine.blocked += w.tick - machine.since
    machine.since = w.tick
    if still_busy(w, number):
        return
    while actor.left <= TINY:  # what one craft has left of a tick goes to the next
        if machine.state == WORKING:
            _finish(w, machine)
        machine.state = _readiness(w, machine)
        if machine.state != WORKING:
            machine.working += actor.left
            actor.left = 0
            return
        _start(w, machine)
        actor.left += w.jobs[machine.job].ticks
    begin(w, number, actor.left)


@kernel
def _readiness(w: World, machine: Holder) -> int:
    """Choose the job that has its ingredients, and say whether it can start."""
    chosen = machine.job
    for number in range(machine.first_job, machine.end_job):
        if w.slots[w.jobs[number].first_slot].count > 0:
            chosen = number
    job = w.jobs[chosen]
    for index in range(machine.first_slot, machine.end_slot):
        slot = w.slots[index]
        if slot.role == PRODUCT and slot.count >= (slot.capacity if job.first_slot <= index < job.end_slot else 1):
            machine.clog = index
            return BLOCKED
    waiting = -1
    for index in range(job.first_product, job.end_slot):
        if w.slots[index].shared_as >= 0 and w.slots[index].count >= 1:
            if w.slots[index].shared_as == waiting:  # in the game, the second quality would not have come out
                machine.clog = index
                return BLOCKED
            waiting = w.slots[index].shared_as
    machine.job = chosen
    for index in range(job.first_slot, job.first_product):
        if w.slots[index].count < w.slots[index].amount - TINY:
            machine.lacks = index
            return BLOCKED if machine.glutted else STARVED
    if machine.burns and not kindle(w, machine, job.joules):
        machine.lacks = -1
        return STARVED
    return WORKING


@kernel
def _start(w: World, machine: Holder) -> None:
    job = w.jobs[machine.job]
    burn(w, machine, job.joules)
    short = False
    for index in range(job.first_slot, job.first_product):
        slot = w.slots[index]
        slot.count, slot.used_expiry = max(slot.count - slot.amount, 0.0), slot.expiry
        tally(w, slot, slot.amount)
        stir(w, slot)
        short |= slot.count < slot.limit
    if short and not machine.glutted:
        rouse_feeders(w, machine)


@kernel
def _freshness(w: World, job: JobRow) -> float:
    """The mean of the ingredients that spoil. Whether their amounts weigh is not known, so it is the lower reading."""
    plain = weighted = kinds = amount = 0.0
    for index in range(job.first_slot, job.first_product):
        slot = w.slots[index]
        if slot.used_expiry:
            share = max(slot.used_expiry - w.tick, 0.0) / w.spoil_ticks[slot.item]
            plain, weighted = plain + share, weighted + share * slot.amount
            kinds, amount = kinds + 1, amount + slot.amount
    return min(plain / kinds, weighted / amount) if kinds else 1.0


@kernel
def _finish(w: World, machine: Holder) -> None:
    job = w.jobs[machine.job]
    for index in range(job.first_product, job.end_slot):
        slot = w.slots[index]
        tally(w, slot, slot.amount)
        if not slot.endless:
            life = float(w.spoil_ticks[slot.item])
            if life:
                freshness = _freshness(w, job)
                life *= slot.starts_at if slot.starts_at >= 0 and freshness > 0 else freshness
            stock(slot, slot.amount, w.tick + life if w.spoil_ticks[slot.item] else 0.0)
            stir(w, slot)
    note_glut(w, machine)
    rouse_takers(w, machine)
