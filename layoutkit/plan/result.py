"""A finished plan."""

from functools import cached_property
from pathlib import Path

from pydantic import Field

from layoutkit.game.pack import Game
from layoutkit.model.activity import Activity
from layoutkit.model.errors import InputError
from layoutkit.model.factory import Factory, Port
from layoutkit.model.files import read_model
from layoutkit.model.layout import Layout
from layoutkit.model.original import Original
from layoutkit.model.ratios import Ratios
from layoutkit.model.request import Request
from layoutkit.model.saving import replace_files
from layoutkit.model.simulation import Simulation
from layoutkit.model.site import Site
from layoutkit.plan.comparison import side_by_side
from layoutkit.plan.folder import BLUEPRINT, BOOK, PICTURE, PLAN, REPORT, require_free
from layoutkit.plan.summary import plan_summary
from layoutkit.plan.wording import rates
from layoutkit.verify.activity.entities import simulated_activity
from layoutkit.verify.carried import annotate
from layoutkit.verify.source import open_source
from layoutkit.verify.stand_in import game_of


class Plan(Factory):
    """A proven factory. `blueprint` is the string to paste into the game, and `print(plan)` says what to feed where."""

    format: int = 1
    targets: dict[str, float]
    book: str | None = None  # a very large plan again, in pieces that snap into line
    width: int
    height: int
    bill: dict[str, int]  # the items that build it, modules included
    to_craft: dict[str, int] = Field(default_factory=dict)  # what the request's inventory lacks
    request: Request
    ratios: Ratios
    simulation: Simulation
    original: Original | None = None  # the blueprint that it was planned after

    @classmethod
    def load(cls, path: str | Path) -> "Plan":
        """Opens a `plan.json`, or the folder that holds it."""
        return read_model(cls, Path(path) / PLAN if Path(path).is_dir() else path)

    @property
    def area(self) -> int:
        return self.width * self.height

    @property
    def layout(self) -> Layout:
        """The blueprint's entities, with what each belt and pipe carries."""
        return self._examined[0]

    @property
    def site_after(self) -> Site:
        """Its site once it is built, for the next plan."""
        from layoutkit.site.base import grown_site  # its libraries are slow to import

        if self.site is None:
            raise InputError("This plan was made without a site. Give one, with an `area` at least.")
        return grown_site(self._game, self.site, self.layout, self.inputs)

    @cached_property
    def _examined(self) -> tuple[Layout, Activity]:
        seen = open_source(self)
        return annotate(seen), simulated_activity(seen, self.simulation)

    @property
    def _game(self) -> Game:
        return game_of(self)

    def save(self, folder: str | Path) -> None:
        """Writes blueprint.txt, plan.json, layout.png and report.html into a folder, which is made if need be.

        A very large plan also gets book.txt. An older plan there is replaced whole or not at all. Raises `InputError`
        where the folder cannot be written, or a file of those names is not a saved plan's.
        """
        from layoutkit.render.report import write_report

        require_free(Path(folder))
        layout, activity = self._examined
        report = write_report(layout, self._game, self, activity, simulation=self.simulation, to_craft=self.to_craft)
        files = {
            PLAN: self.model_dump_json(indent=1).encode(),
            BLUEPRINT: f"{self.blueprint}\n".encode(),
            BOOK: f"{self.book}\n".encode() if self.book else None,
            PICTURE: self._repr_png_(),
            REPORT: report.encode(),
        }
        replace_files(Path(folder), files)

    def _repr_png_(self) -> bytes:
        """The picture, under the name that notebooks look for."""
        from layoutkit.render.picture import draw_png  # Pillow is slow to import

        heat = (Port(item="heat", x=port.x, y=port.y) for port in self.heat_ports)
        return draw_png(self.layout, self._game, (*self.inputs, *heat), self.outputs, site=self.site)

    def __repr__(self) -> str:
        subject = f"a mall of {len(self.stock)}" if self.stock else rates(self.targets)
        return f"<Plan for {subject}, {self.width} x {self.height} tiles>"

    def __str__(self) -> str:
        summary = plan_summary(
            self,
            self._game,
            targets=self.targets,
            size=(self.width, self.height),
            bill=self.bill,
            to_craft=self.to_craft,
            capacity_level=self.request.capacity_level,
            ratios=self.ratios,
            simulation=self.simulation,
            activity=self._examined[1],
        )
        if self.original is None:
            return summary
        draws = self._examined[1].draws
        own = Original(
            width=self.width,
            height=self.height,
            per_minute=self.simulation.delivered_per_minute if self.original.per_minute and self.targets else {},
            watts=draws.mean if self.original.per_minute else draws.most,
            generated_watts=self.load_watts,
            bill=self.bill,
        )
        return f"{summary}\n\n{side_by_side(self._game, self.original, own, self.request.style)}"
