"""The systems that a game can be exported for, and each tool's name for them."""

from dataclasses import dataclass

from . import host
from .steps import SetupError


@dataclass(frozen=True)
class Target:
    system: str
    architecture: str
    conda: str
    uv: str
    zig: str
    python: str
    """What Python calls that platform."""
    preset: str
    """Its `platform` in export_presets.cfg."""
    template: str
    """Its file among Godot's official templates."""

    @property
    def library_suffix(self) -> str:
        return {"windows": ".dll", "macos": ".dylib"}.get(self.system, ".so")


def _linux(architecture: str, conda: str, processor: str) -> Target:
    names = conda, f"{processor}-manylinux_2_28", f"{processor}-linux-gnu.2.28"
    return Target("linux", architecture, *names, "linux", "Linux", f"linux_release.{architecture}")


TARGETS = (
    _linux("x86_64", "linux-64", "x86_64"),
    _linux("arm64", "linux-aarch64", "aarch64"),
    Target(
        *("windows", "x86_64", "win-64", "x86_64-pc-windows-msvc", "x86_64-windows-gnu"),
        *("win32", "Windows Desktop", "windows_release_x86_64.exe"),
    ),
    Target(
        *("macos", "arm64", "osx-arm64", "aarch64-apple-darwin", "aarch64-macos.13.0"),
        *("darwin", "macOS", "macos.zip"),
    ),
)
SYSTEMS = tuple(dict.fromkeys(target.system for target in TARGETS))


def own() -> Target | None:
    """Return the target that this computer is, if it is one."""
    here = host.system(), host.machine()
    return next((each for each in TARGETS if (each.system, each.architecture) == here), None)


def named(system: str) -> Target:
    """A build for this computer's own system is for its own processor, where there is a choice."""
    if system not in SYSTEMS:
        raise SetupError(f"there are no builds for {system}. Name a --platform.")
    return next(target for target in (own(), *TARGETS) if target and target.system == system)
