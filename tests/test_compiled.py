from layoutkit import compiled


def test_a_change_to_a_callee_in_another_file_files_the_kernel_anew(tmp_path, monkeypatch):
    package = tmp_path / "layoutkit"
    package.mkdir()
    (package / "caller.py").write_text("from layoutkit.callee import step\n", encoding="utf-8")
    monkeypatch.setattr(compiled, "_ROOT", tmp_path)
    digests = []
    for callee, bystander in (("step = 1", ""), ("step = 1", "other = 1"), ("step = 2", "other = 1")):
        (package / "callee.py").write_text(callee, encoding="utf-8")
        (package / "bystander.py").write_text(bystander, encoding="utf-8")
        compiled._digest.cache_clear()
        digests.append(compiled._digest(package / "caller.py"))

    assert digests[0] == digests[1] != digests[2]
