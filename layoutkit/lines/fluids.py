"""Gives fluids an order of service, which pipes lack: by valves, or by separate producers."""

from collections.abc import Collection

from layoutkit.lines.flowsheet import TRICKLE, Channel, Flowsheet, FluidValve, Stage, given, taken

_NEGLIGIBLE = 1e-9


def order_fluids(sheet: Flowsheet, *, circuits: bool) -> None:
    """Splits each fluid's channel until no user can starve a more important one, nor a source block a by-product."""
    for channel in _made_fluids(sheet):
        _separate_rivals(sheet, channel, circuits)
    if circuits:
        for channel in _made_fluids(sheet):
            _hold_back_free_sources(sheet, channel)
            _chain_overflows(sheet, channel)
    for channel in _made_fluids(sheet):
        _pump_back(sheet, channel)


def vent_fluids(sheet: Flowsheet, allowed: Collection[str] | None) -> None:
    """Where two fluids of one recipe have no overflow, gives the lesser a port.

    Their users must otherwise keep exactly in step, or the full one stops the recipe while the other is wanted.
    """
    for stage in sheet.stages:
        closed = [c for c in stage.gives if sheet.is_fluid(c) and not sheet.leaving(c) and not _tiers(sheet, c)[2]]
        for channel in sorted(closed, key=lambda channel: taken(sheet.users(channel), channel))[:-1]:
            if allowed is None or channel.item in allowed:
                sheet.surplus[channel] = TRICKLE * given([stage], channel)


def vent_solids(sheet: Flowsheet, allowed: Collection[str] | None) -> None:
    """Where a recipe runs for its solid, and its fluid has users too, gives that solid a port.

    The solid's belt may otherwise fill before the fluid has filled its users' buffers, and then nothing starts.
    """
    for stage in sheet.stages:
        if any(sheet.is_fluid(c) and sheet.leaving(c) and sheet.users(c) for c in stage.gives):
            for channel in sheet.solids(stage.gives):
                if not sheet.leaving(channel) and (allowed is None or channel.item in allowed):
                    sheet.surplus[channel] = TRICKLE * given([stage], channel)


def _made_fluids(sheet: Flowsheet) -> list[Channel]:
    return [channel for channel in sheet.channels() if sheet.is_fluid(channel) and not channel.supplied]


def _is_joint(sheet: Flowsheet, channel: Channel) -> bool:
    return any(len(stage.gives) > 1 for stage in sheet.makers(channel))


def _tiers(sheet: Flowsheet, channel: Channel) -> tuple[list[Stage], list[Stage], list[Stage]]:
    """A channel's users: loops that feed themselves, those that targets depend on, and those that use up the rest."""
    users = sheet.users(channel)
    loops = [stage for stage in users if stage.feeds_itself(channel)]
    spare = [stage for stage in users if stage.spare and stage not in loops and _is_joint(sheet, channel)]
    return loops, [stage for stage in users if stage not in loops and stage not in spare], spare


def _separate_rivals(sheet: Flowsheet, channel: Channel, circuits: bool) -> None:
    loops, needed, spare = _tiers(sheet, channel)
    if circuits:
        # A port would drain all that comes past a valve, and so would these users: neither can go second.
        if spare and channel in sheet.wanted:
            _give_own_producers(sheet, channel, spare, reserve=True)
        return
    later = [tier for tier in (loops, needed, spare) if tier][1:]
    if sheet.leaving(channel) and sheet.users(channel):
        port = _give_own_producers(sheet, channel, [])
        _move_port(sheet, channel, port)
    for tier in reversed(later):
        _give_own_producers(sheet, channel, tier)


def _give_own_producers(sheet: Flowsheet, channel: Channel, users: list[Stage], *, reserve: bool = False) -> Channel:
    """Moves the users, or else the port's flow, to a new channel, with just enough of the producers."""
    own = sheet.branch(channel.item)
    short = taken(users, channel) if users else sheet.leaving(channel)
    for user in users:
        user.takes[own] = user.takes.pop(channel)
    for maker in sorted(sheet.makers(channel), key=lambda stage: -given([stage], channel)):
        if short < _NEGLIGIBLE:
            break
        load = short / maker.gives[channel]
        if load < maker.load - _NEGLIGIBLE:
            maker.load -= load
            sheet.stages.append(maker := maker.copy(load))
        short -= given([maker], channel)
        maker.gives[own] = maker.gives.pop(channel)
        maker.reserve = reserve
    return own


def _hold_back_free_sources(sheet: Flowsheet, channel: Channel) -> None:
    """A source that could fill the net on its own would block a by-product, so it only tops the net up."""
    makers = sheet.makers(channel)
    recycled = any(len(stage.gives) > 1 and stage in _downstream(sheet, channel) for stage in makers)
    # A target may be drawn slowly, and must then leave room for the makers that also serve another.
    rationed = channel in sheet.wanted and any(stage.reserve for stage in makers)
    free = [s for s in makers if s.reserve or not _must_run(sheet, s) or ((recycled or rationed) and len(s.gives) == 1)]
    if free and len(free) < len(makers) and (rationed or not sheet.leaving(channel)):
        own = sheet.branch(channel.item)
        sheet.valves.append(FluidValve(own, channel, given(free, channel), kind="top-up"))
        for stage in free:
            stage.gives[own] = stage.gives.pop(channel)


def _downstream(sheet: Flowsheet, channel: Channel) -> list[Stage]:
    stages = sheet.users(channel)
    for stage in stages:  # grows as they are found
        stages += {user: None for product in stage.gives for user in sheet.users(product) if user not in stages}
    return stages


def _must_run(sheet: Flowsheet, stage: Stage) -> bool:
    """Whether the stage makes a by-product or is the only way to use one up."""
    overflows = {valve.sink for valve in sheet.valves if valve.kind == "overflow"}
    leaving = {channel.item for channel in sheet.surplus}
    by_products = (channel for channel in stage.takes if channel in overflows or _is_joint(sheet, channel))
    return len(stage.gives) > 1 or any(channel.item not in leaving for channel in by_products)


def _chain_overflows(sheet: Flowsheet, channel: Channel) -> None:
    """Puts each tier of users, and last the port, behind a valve that passes only what the tier before leaves."""
    tiers = [tier for tier in _tiers(sheet, channel) if tier]
    if not tiers:
        return
    flow = given(sheet.makers(channel), channel) - taken(tiers[0], channel)
    source = channel
    for tier in tiers[1:]:
        sink = sheet.branch(channel.item)
        sheet.valves.append(FluidValve(source, sink, max(flow, taken(tier, channel))))
        flow -= taken(tier, channel)
        for stage in tier:
            stage.takes[sink] = stage.takes.pop(channel)
        source = sink
    if sheet.leaving(channel):
        sink = sheet.branch(channel.item)
        sheet.valves.append(FluidValve(source, sink, max(flow, sheet.leaving(channel))))
        _move_port(sheet, channel, sink)


def _pump_back(sheet: Flowsheet, channel: Channel) -> None:
    """A block joins a net only once, so a machine that takes its own product gets it from a second net, by a pump."""
    if loops := [stage for stage in sheet.users(channel) if channel in stage.gives]:
        own = sheet.branch(channel.item)
        sheet.valves.append(FluidValve(channel, own, taken(loops, channel), "open"))
        for stage in loops:
            stage.takes[own] = stage.takes.pop(channel)


def _move_port(sheet: Flowsheet, old: Channel, new: Channel) -> None:
    for ports in (sheet.wanted, sheet.surplus):
        if old in ports:
            ports[new] = ports.pop(old)
