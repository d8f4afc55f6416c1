from itertools import count
from pathlib import Path

import pytest

from layoutkit import InputError, Plan

PLAN = Plan.load(Path(__file__).parent / "stored" / "format-1.json")
WITH_BOOK = PLAN.model_copy(update={"book": "0book"})


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_a_plan_replaces_all_of_an_older_one_and_nothing_else(tmp_path):
    WITH_BOOK.save(tmp_path)
    (tmp_path / "notes.txt").write_text("mine")

    PLAN.save(tmp_path)

    assert set(contents(tmp_path)) == {"plan.json", "blueprint.txt", "layout.png", "report.html", "notes.txt"}
    assert Plan.load(tmp_path).book is None


@pytest.mark.parametrize(("method", "failing"), [("write_bytes", 2), ("replace", 0), ("replace", 4), ("replace", 8)])
def test_a_save_that_fails_leaves_the_older_plan_whole(tmp_path, monkeypatch, method, failing):
    WITH_BOOK.save(tmp_path)
    before, calls, working = contents(tmp_path), count(), getattr(Path, method)

    def fail_once(*arguments):
        if next(calls) == failing:
            raise OSError(28, "No space left on device")
        return working(*arguments)

    monkeypatch.setattr(Path, method, fail_once)
    with pytest.raises(InputError, match="No space left"):
        PLAN.save(tmp_path)

    assert contents(tmp_path) == before


def test_a_blueprint_that_the_user_changed_is_kept(tmp_path):
    PLAN.save(tmp_path)
    (tmp_path / "blueprint.txt").write_text("0mine")

    with pytest.raises(InputError, match="not part of a saved plan"):
        PLAN.save(tmp_path)

    assert (tmp_path / "blueprint.txt").read_text() == "0mine"
