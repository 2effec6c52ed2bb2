"""Reads which libraries a program for Linux, Windows or macOS asks for, on any of the three."""

from pathlib import Path

from constrictor_launcher import environments

ELF, PE, MACH_O = b"\x7fELF", b"MZ", (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def is_native(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        start = file.read(4)
    return start == ELF or start in MACH_O or path.suffix in (".dll", ".exe", ".pyd")


def linked_by(path: Path) -> list[str]:
    """Return the names as the file has them: on macOS they are paths, such as `@rpath/NAME`."""
    environments.make_importable("links")
    with path.open("rb") as file:
        start = file.read(4)
        if start == ELF:
            from elftools.elf.elffile import ELFFile

            dynamic = ELFFile(file).iter_segments("PT_DYNAMIC")
            return [tag.needed for segment in dynamic for tag in segment.iter_tags("DT_NEEDED")]
    if start.startswith(PE):
        import pefile

        with pefile.PE(path, fast_load=True) as image:
            image.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]])
            return [entry.dll.decode() for entry in getattr(image, "DIRECTORY_ENTRY_IMPORT", ())]
    from macholib.MachO import MachO

    headers = MachO(path).headers
    return [name for header in headers for _, _, name in header.walkRelocatables()]
