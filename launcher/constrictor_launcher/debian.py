"""Unpack Debian packages into a folder of our own, with no root and no change to the system.

apt does the fetching, so the computer's mirror and proxy apply and Debian's signatures are checked.
"""

import os
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from . import host
from .steps import Command, SetupError, run, show_detail

GODOT_SUITE = "forky"
"""The first Debian release with Godot 4."""
GODOT_PROGRAMS = ("godot", "godot-template-release", "godot-template-debug")
"""Fetched together, because templates must match the editor and the suite keeps moving."""
LAYOUT = 2
"""Raise this when an unpacked engine must hold something new."""
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"

# The system's hooks would act on the system's own files, and its default release is not ours.
_APT_SETTINGS = """
#clear APT::Update::Pre-Invoke;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
#clear APT::Default-Release;
APT::Update::Error-Mode "any";
Acquire::Languages "none";
Acquire::IndexTargets::deb::DEP-11::DefaultEnabled "false";
Acquire::IndexTargets::deb::Contents-deb::DefaultEnabled "false";
Debug::NoLocking "true";
"""


def unpack_from_own_release(packages: Sequence[str], root: Path) -> None:
    """Unpack just these packages, in the versions that `apt install` would choose."""
    _unpack(_own_sources(), ["download", *packages], root)


def unpack_godot(prefix: Path) -> None:
    """Make `prefix/bin/godot`, with every library that it links under `prefix/root`."""
    root = prefix / "root"
    unpack_with_libraries(GODOT_SUITE, GODOT_PROGRAMS, root)
    (prefix / "bin").mkdir()
    programs = [(root / "usr/bin" / name).rename(prefix / "bin" / name) for name in GODOT_PROGRAMS]
    tie_to_libraries(programs, root)


def unpack_with_libraries(suite: str, packages: Sequence[str], root: Path) -> None:
    """Unpack packages of another release, with all that they depend on."""
    mirror = next(iter(_own_sources().values()))
    request = ["install", "--yes", "--download-only", "--no-install-recommends"]
    _unpack({suite: mirror}, [*request, *packages, "patchelf"], root)


def tie_to_libraries(programs: Sequence[Path], root: Path) -> None:
    """These programs may need a newer glibc than the system's, so they get `root`'s loader too."""
    loader = next(root.glob("usr/lib/*-linux-gnu*/ld-linux*.so.?"))
    libraries = loader.parent

    def patch(*arguments: str | Path) -> None:
        patchelf: Command = [loader, "--library-path", libraries, root / "usr/bin/patchelf"]
        run([*patchelf, *arguments], "could not adapt Debian's programs to their folder")

    for pulse in libraries.glob("libpulse*.so.*.*"):
        patch("--remove-rpath", pulse)  # Its own would hide ours, and names a system folder.
    search_path = f"{libraries}:{libraries / 'pulseaudio'}"
    for program in programs:
        patch("--set-interpreter", loader, "--force-rpath", "--set-rpath", search_path, program)


def font_variables(godot: Path) -> dict[str, str]:
    """Use the font settings unpacked with `godot` on a system with none, or each run complains."""
    unpacked = godot.parent.parent / "root/etc/fonts"
    if os.path.exists(unpacked) and not os.path.exists("/etc/fonts/fonts.conf"):
        return {"FONTCONFIG_PATH": str(unpacked)}
    return {}


def _own_sources() -> dict[str, str]:
    """Return this computer's mirror for its own release, then the one for its security updates."""
    listing = ["apt-get", "indextargets", "--no-release-info", "--format"]
    lines = run(
        [*listing, "$(RELEASE) $(REPO_URI)", "Component: main", "Identifier: Packages"],
        "could not read apt's sources",
    )
    sources = [line.split() for line in lines if len(line.split()) == 2 and "debian" in line]
    for release in (host.debian_codename(), "stable", "oldstable", "testing", "unstable", "sid"):
        found = {
            suite: mirrors[0]
            for suite in (f"{release}", f"{release}-security")
            if (mirrors := [mirror for name, mirror in sources if name == suite])
        }
        if release in found:
            return found
    raise SetupError("apt's sources name no Debian mirror. Add one to /etc/apt/sources.list.")


def _unpack(mirrors: dict[str, str], request: Sequence[str], root: Path) -> None:
    root.mkdir(exist_ok=True)
    with TemporaryDirectory(prefix="apt-", dir=root) as scratch_name:
        scratch = Path(scratch_name)
        apt = _private_apt(mirrors, scratch)
        run([*apt, "update"], "could not read Debian's package list")
        run([*apt, *request], "could not download Debian's packages", cwd=scratch / "archives")
        for package in sorted(scratch.glob("archives/*.deb")):
            show_detail(f"Unpacking {package.name}")
            _extract(package, root)


def _extract(package: Path, root: Path) -> None:
    """Also list its files where dpkg would, which is how an export finds a library's licence."""
    listing = root / "var/lib/dpkg/info" / f"{package.name.partition('_')[0]}.list"
    listing.parent.mkdir(parents=True, exist_ok=True)
    names: list[str] = []
    command: Command = ["dpkg-deb", "--vextract", package, root]
    run(command, f"could not unpack {package.name}", heard=names.append)
    listing.write_text("".join(f"{name.removeprefix('.')}\n" for name in names), "utf-8")


def _private_apt(mirrors: dict[str, str], scratch: Path) -> Command:
    """Return an apt-get that believes nothing is installed, and writes only to `scratch`."""
    for name in ("lists/partial", "archives/partial", "empty"):
        (scratch / name).mkdir(parents=True)
    (scratch / "status").touch()
    (scratch / "apt.conf").write_text(_APT_SETTINGS)
    (scratch / "sources.list").write_text(
        "".join(f"deb [signed-by={KEYRING}] {url} {suite} main\n" for suite, url in mirrors.items())
    )
    places = {
        "Etc::SourceList": "sources.list",
        "Etc::SourceParts": "empty",
        "Etc::Preferences": "empty/preferences",
        "Etc::PreferencesParts": "empty",
        "State::Lists": "lists",
        "State::status": "status",
        "State::extended_states": "extended_states",
        "Cache": "",
        "Log": "",
    }
    options = [f"--option=Dir::{name}={scratch / place}" for name, place in places.items()]
    return ["apt-get", "--quiet", "--config-file", scratch / "apt.conf", *options]
