import importlib.util

import numba
import pytest

from layoutkit.jit import cache
from layoutkit.jit.announcer import compiles

KERNEL = """
from layoutkit.jit.decorators import entry

@entry
def double(number):
    return 2 * number
"""


def test_a_change_to_a_callee_in_another_file_files_the_kernel_anew(tmp_path, monkeypatch):
    package = tmp_path / "layoutkit"
    package.mkdir()
    (package / "caller.py").write_text("from layoutkit.callee import step\n", encoding="utf-8")
    monkeypatch.setattr(cache, "_ROOT", tmp_path)
    digests = []
    for callee, bystander in (("step = 1", ""), ("step = 1", "other = 1"), ("step = 2", "other = 1")):
        (package / "callee.py").write_text(callee, encoding="utf-8")
        (package / "bystander.py").write_text(bystander, encoding="utf-8")
        cache.source_digest.cache_clear()
        digests.append(cache.source_digest(package / "caller.py"))

    assert digests[0] == digests[1] != digests[2]


@pytest.fixture
def had_to_compile(tmp_path, monkeypatch):
    """Loads a kernel as a new process would, and runs it."""
    if numba.config.DISABLE_JIT:
        pytest.skip("nothing is compiled")
    monkeypatch.setenv("LAYOUTKIT_CACHE", str(tmp_path / "cache"))
    (tmp_path / "doubling.py").write_text(KERNEL, encoding="utf-8")

    def run():
        spec = importlib.util.spec_from_file_location("doubling", tmp_path / "doubling.py")
        module, answers = importlib.util.module_from_spec(spec), []
        monkeypatch.setitem(importlib.sys.modules, "doubling", module)
        spec.loader.exec_module(module)
        compiled = compiles(lambda: answers.append(module.double(21)), lambda: None)
        assert answers == [42]
        return compiled

    return run


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:99] + bytes(9) + data[108:]],
    ids=["empty", "cut short", "overwritten"],
)
def test_a_damaged_file_is_compiled_again_once(had_to_compile, tmp_path, damage):
    assert [had_to_compile(), had_to_compile()] == [True, False]

    (file,) = (tmp_path / "cache").iterdir()
    file.write_bytes(damage(file.read_bytes()))

    assert [had_to_compile(), had_to_compile()] == [True, False]


def test_without_a_cache_folder_each_run_compiles(had_to_compile, tmp_path):
    (tmp_path / "cache").write_text("a file is in the way", encoding="utf-8")

    assert [had_to_compile(), had_to_compile()] == [True, True]
