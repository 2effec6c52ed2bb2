"""A player's career, and its file."""

import pytest

from constrictor.interface.career import Career, Summary
from constrictor.interface.career_file import CareerError, load_career, record_match

WIN = Summary(1, True, 4, 500, 2, 60, 300)


def test_a_career_adds_up_and_names_new_bests(tmp_path):
    path = tmp_path / "new/career.toml"
    assert record_match(path, WIN).bests == ()
    assert record_match(path, Summary(5, False, 1, 700, 2, 10, 90)).bests == ("damage",)
    assert load_career(path) == Career(2, 1, 5, 4, 700, 2, 60)
    assert str(load_career(path)) == "1 win in 2 matches  ·  5 kills, at best 4 in one"
    path.write_bytes(b"\xef\xbb\xbf" + path.read_bytes().replace(b"\n", b"\r\n"))
    assert load_career(path).matches == 2 and list(path.parent.iterdir()) == [path]


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"version = 2", "says version = 2"),
        (b"version = 1\nwins = -1", "wins: -1 is out of range"),
        (b"version = 1\nwins", "line 2|end of document"),
        ("version = 1  # Zoë".encode("latin-1"), "not UTF-8"),
        (b"#" * 20_000, "over 16 KiB"),
    ],
    ids=range(5),
)
def test_a_career_that_cannot_be_read_is_named_and_left_alone(tmp_path, data, cause):
    (path := tmp_path / "career.toml").write_bytes(data)
    with pytest.raises(CareerError, match=rf"career\.toml: .*({cause})"):
        record_match(path, WIN)
    assert path.read_bytes() == data
