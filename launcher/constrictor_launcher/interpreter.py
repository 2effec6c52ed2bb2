"""The parts of a Python installation that set-up needs and distributions often leave out."""

import sys
import sysconfig
from dataclasses import dataclass
from pathlib import Path

from . import cache, debian, host
from .steps import SetupError


@dataclass(frozen=True)
class Parts:
    """Where each part is; None or empty if it is missing."""

    pip_wheel: Path | None
    include_folders: tuple[Path, ...]
    libpython: Path | None

    def missing(self) -> list[str]:
        named = {
            "venv support (ensurepip)": self.pip_wheel,
            "C headers (Python.h)": self.include_folders,
            "shared library (libpython)": self.libpython,
        }
        return [name for name, part in named.items() if not part]


def executable() -> Path:
    """Return the Python behind this one: a virtual environment shares its base's set-up."""
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def installed_parts() -> Parts:
    wheel_folders = [Path(sysconfig.get_path("stdlib"), "ensurepip/_bundled")]
    if shared_wheels := sysconfig.get_config_var("WHEEL_PKG_DIR"):
        wheel_folders.insert(0, Path(shared_wheels))
    include = Path(sysconfig.get_path("include"))
    return Parts(
        next((wheel for place in wheel_folders for wheel in place.glob("pip-*.whl")), None),
        (include,) if (include / "Python.h").exists() else (),
        next((path for path in host.libpython_candidates() if path.exists()), None),
    )


def require_obtainable(parts: Parts) -> None:
    """Raise if a part is missing, unless this is Debian's Python, whose parts we can unpack."""
    if parts.missing() and not (host.debian_codename() and executable().parent == Path("/usr/bin")):
        lacking = " and no ".join(parts.missing())
        raise SetupError(f"{executable()} has no {lacking}.\n{host.python_cure()}")


def ensure_parts() -> Parts:
    """Return every part, unpacking the missing ones where Debian has them."""
    installed = installed_parts()
    if not installed.missing():
        return installed
    require_obtainable(installed)

    python = f"python{sysconfig.get_python_version()}"
    packages = ["python3-pip-whl", f"lib{python}-dev", f"lib{python}"]
    root = cache.CacheEntry(
        "python-parts",
        (sys.version, packages),
        "fetching Python's pip, headers and library from Debian's packages",
        250,
        lambda folder: debian.unpack_from_own_release(packages, folder),
    ).ensure()
    return Parts(
        installed.pip_wheel or next(root.glob("usr/share/python-wheels/pip-*.whl")),
        # Debian's pyconfig.h only includes the real one, from under usr/include.
        installed.include_folders or (root / "usr/include" / python, root / "usr/include"),
        installed.libpython or next(root.glob(f"usr/lib/*/lib{python}.so.1.0")),
    )
