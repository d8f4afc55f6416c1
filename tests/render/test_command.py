import json

import pytest
from PIL import Image

from layoutkit import Direction, Entity, Layout, draw, draw_svg, load_game, read_blueprint, write_blueprint
from layoutkit.blueprint.write import write_book
from layoutkit.cli import main

GAME = load_game("base-2.0")
GEARS = Layout(
    (
        *(Entity("transport-belt", x, y, direction=Direction.EAST) for x in range(3) for y in (0, 6)),
        Entity("inserter", 1, 1),
        Entity("assembling-machine-2", 0, 2, 3, 3, recipe="iron-gear-wheel"),
        Entity("inserter", 1, 5),
        Entity("small-electric-pole", 0, 1),  # too far from the second inserter
    ),
    label="Gears",
)


@pytest.fixture
def render(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def render(text, *arguments, encoding="utf-8"):
        (tmp_path / "in.txt").write_text(text, encoding=encoding)
        with pytest.raises(SystemExit) as stop:
            main(["render", "in.txt", *arguments])
        return stop.value.code

    return render


def test_a_bare_string_is_drawn_with_its_inferred_items_and_its_faults(render, tmp_path):
    assert render(write_blueprint(GEARS, GAME), "-o", "new/a.SVG") == 0

    svg = (tmp_path / "new" / "a.SVG").read_text(encoding="utf-8")
    assert "in: iron-plate" in svg
    assert "Fault 1 at (1, 5)" in svg
    assert "best case" in svg


def test_a_string_saved_on_windows_gives_the_same_picture(render, tmp_path):
    text = write_blueprint(GEARS, GAME)

    render(text, "-o", "clean.png")
    render(f"{text[:70]}\r\n{text[70:]}\r\n", "-o", "saved.png", encoding="utf-16")

    assert Image.open(tmp_path / "clean.png").format == "PNG"
    assert (tmp_path / "clean.png").read_bytes() == (tmp_path / "saved.png").read_bytes()


def test_each_page_of_a_book_gets_a_file(render, tmp_path, capsys):
    book = write_book([GEARS, Layout(GEARS.entities[:2], label="Second")], GAME, "Book", "")

    assert render(book, "-o", "page.html", "--all", "--json") == 0

    assert json.loads(capsys.readouterr().out)["files"] == ["page-1.html", "page-2.html"]
    assert ">Second</span>" in (tmp_path / "page-2.html").read_text(encoding="utf-8")


def test_a_region_keeps_only_what_touches_it():
    svg = draw(write_blueprint(GEARS, GAME), "svg", region=(0, 0, 2, 1)).decode()

    assert "3 x 2 tiles, 5 entities" in svg
    assert "Fault" not in svg


@pytest.mark.parametrize(
    ("arguments", "remedy"),
    [
        (["-o", "a.jpg"], ".png, .svg or .html"),
        (["-o", "a.png", "--page", "2"], "from 1 to 1"),
        (["-o", "a.png", "--region", "1,2"], "four whole numbers"),
        (["-o", "a.png", "--region", "50,50,60,60"], "within [0, 0, 2, 6]"),
    ],
)
def test_bad_input_gets_a_remedy_and_no_file(render, tmp_path, capsys, arguments, remedy):
    assert render(write_blueprint(GEARS, GAME), *arguments) == 2
    assert remedy in capsys.readouterr().err
    assert [path.name for path in tmp_path.iterdir()] == ["in.txt"]


def test_every_players_string_is_drawn(shared_data):
    for path in sorted((shared_data / "players").glob("*.txt")):
        layout = read_blueprint(path.read_text(encoding="utf-8"), GAME)
        assert f"{len(layout.entities):,} entities" in draw_svg(layout, GAME), path.name
