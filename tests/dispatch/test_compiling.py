from offshop.dispatch.compiling import source_digest


def test_an_edit_to_a_kernel_in_a_subfolder_changes_the_digest(tmp_path):
    digests = set()
    for name, body in (("before", "return 1"), ("after", "return 2")):
        (tmp_path / name / "deep").mkdir(parents=True)
        (tmp_path / name / "deep" / "moves.py").write_text(f"from offshop.dispatch.compiling import kernel\n{body}")
        digests.add(source_digest(tmp_path / name))
    assert len(digests) == 2
