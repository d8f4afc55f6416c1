"""The ways in which a real server may be worse than the stand-in is by default."""

from dataclasses import dataclass

from layoutkit import InputError


@dataclass(frozen=True, slots=True)
class ServerConditions:
    speed: float = 1  # the share of its set speed that the server holds
    swerving_paths: bool = False  # the pathfinder never keeps to a straight line
    lost_replies: bool = False  # `place_entity` raises after it has created the entity

    def __post_init__(self) -> None:
        if not 0 < self.speed <= 1:
            raise InputError(f"The speed is a share above 0 and up to 1, such as 0.7 for 70%, not {self.speed:g}.")
