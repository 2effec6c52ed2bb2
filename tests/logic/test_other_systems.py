"""What differs on macOS, Windows and dense screens."""

import re

import pytest

from constrictor.interface.display_scale import Display, first_window_size, pixels_per_count
from constrictor.interface.hosting import HostPlan
from constrictor.interface.invitation import invitation
from constrictor.reporting.network_advice import firewall_advice
from constrictor.reporting.server_status import ServerStatus
from support.processes import ROOT

RETINA = Display("macOS", 2, 2, 254)


@pytest.mark.parametrize(
    ("display", "room", "size"),
    [
        (Display("Windows"), (1920, 1040), (1280, 720)),
        (Display("Windows"), (3840, 2120), (1280, 720)),
        (Display("Windows", dpi=192), (3840, 2080), (2560, 1440)),
        (Display("Windows", dpi=144), (1920, 1008), (1613, 907)),
        (RETINA, (3024, 1890), (2560, 1440)),
        (RETINA, (2560, 1550), (2304, 1296)),
        (Display("macOS", 1, 2), (3840, 2110), (2560, 1440)),
        (Display("Wayland", 1.5, 2), (2880, 1800), (1920, 1080)),
        (Display("X11", dpi=500), (3840, 2160), (2560, 1440)),
        (Display("X11"), (1280, 720), (1280, 720)),
        (Display("headless"), (0, 0), (1280, 720)),
    ],
)
def test_the_first_window_follows_the_systems_scale_as_far_as_it_fits(display, room, size):
    assert first_window_size((1280, 720), room, display) == size


@pytest.mark.parametrize(
    ("display", "pixels"),
    [
        (RETINA, 200),
        (Display("macOS", 1, 2), 200),
        (Display("macOS"), 100),
        (Display("Wayland", 1.25, 2), 125),
        (Display("Windows", dpi=192), 100),
        (Display("X11", dpi=192), 100),
    ],
)
def test_a_hundred_counts_of_the_mouse_are_a_hundred_on_every_screen(display, pixels):
    assert pixels / pixels_per_count(display) == 100


def test_a_host_on_windows_is_told_which_program_listens():
    def advice(system):
        firewall = firewall_advice(system, 5000, "game.x86_64")
        return invitation(HostPlan(), ServerStatus(port=5000), ["192.168.1.7"], firewall).advice

    assert "UDP port 5000, or game.x86_64, in Windows Firewall" in advice("win32")
    assert "Firewall" not in advice("linux")


def test_nothing_that_holds_a_socket_asks_the_c_library_for_an_errors_words():
    """On Windows, `os.strerror` calls each socket error unknown."""
    texts = {path.name: path.read_text("utf-8") for path in (ROOT / "scripts").rglob("*.py")}
    with_sockets = [name for name, text in texts.items() if "import socket" in text]
    assert with_sockets and not [name for name in with_sockets if "os.strerror(" in texts[name]]


@pytest.mark.parametrize("project", [".", "templates/starter"])
def test_every_macos_app_says_why_it_uses_the_local_network(project):
    presets = (ROOT / project / "export_presets.cfg").read_text("utf-8")
    reasons = re.findall(r"<key>NSLocalNetworkUsageDescription</key>\s*<string>\w", presets)
    assert len(reasons) == presets.count('platform="macOS"') > 0
