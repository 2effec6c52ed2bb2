"""The kit's `network` fixture. pytest loads this with or without the engine."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from addons.constrictor_kit.testing.network import Network
    from godot_testing.scene_driver import SceneDriver


def pytest_addoption(parser: pytest.Parser) -> None:
    summary = "with a test's name, chooses which packets its bad links lose (default: 0)"
    parser.addoption("--link-seed", type=int, default=0, metavar="N", help=summary)


@pytest.fixture
def network(scene: "SceneDriver", request: pytest.FixtureRequest) -> Iterator["Network"]:
    """Runs a host and its guests in this process, over links as bad as you like."""
    from addons.constrictor_kit.testing.network import Network, seeded_links

    with seeded_links([abs(request.config.getoption("link_seed")), *request.node.name.encode()]):
        yield Network(scene)
