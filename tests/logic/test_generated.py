"""A generator never overwrites what a maker has edited."""

from tools.generated import RECORD, Output


def test_an_edited_file_is_kept_and_named_until_it_is_given_up(tmp_path):
    (tmp_path / "tools").mkdir()
    (tmp_path / RECORD).touch()
    for data in (b"first", b"second"):
        for name in ("edited", "untouched"):
            Output(tmp_path).write(name, data)
    (tmp_path / "edited").write_bytes(b"mine")
    (tmp_path / "never generated").write_bytes(b"mine")
    names = ["edited", "never generated", "untouched"]
    for overwrite, kept, contents in (
        (False, names[:2], [b"mine", b"mine", b"third"]),
        (False, names[:2], [b"mine", b"mine", b"third"]),
        (True, [], [b"third"] * 3),
    ):
        output = Output(tmp_path, overwrite=overwrite)
        for name in names:
            output.write(name, b"third")
        assert output.kept == kept
        assert [(tmp_path / name).read_bytes() for name in names] == contents
