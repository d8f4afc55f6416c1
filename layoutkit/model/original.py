"""Someone's blueprint, in the figures by which a new plan is compared with it."""

from layoutkit.model.value import Value


class Original(Value):
    label: str = ""
    width: int
    height: int
    per_minute: dict[str, float]  # the most that the flow check allows, once its faults are mended; a mall has none
    watts: float  # electric, at those rates, or where there are none, with everything busy
    generated_watts: float = 0  # of a steam plant
    bill: dict[str, int]
    notes: tuple[str, ...] = ()  # what was assumed in reading it, and what the new plan gave up to stay as small

    @property
    def area(self) -> int:
        return self.width * self.height
