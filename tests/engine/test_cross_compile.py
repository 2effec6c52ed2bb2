"""The binding's C compiles for Windows and macOS, with warnings as errors. Nothing here runs it.

Zig brings those systems' headers. Python's are the same everywhere but for pyconfig.h, of which
the limited API reads only the few facts below.
"""

import runpy
import shutil
import subprocess

import pytest

from constrictor_launcher import engine, environments, interpreter, project, steps
from support.processes import ROOT

FLAGS = runpy.run_path(str(ROOT / "addons/python/godot_build/toolchain.py"))["COMPILER_FLAGS"]
COMMON = "SIZEOF_INT=4 SIZEOF_LONG_LONG=8 SIZEOF_SIZE_T=8 SIZEOF_VOID_P=8 HAVE_SSIZE_T=1"
# For each target: its pyconfig.h, how its object files begin, and a call that its branch makes.
TARGETS = {
    "x86_64-windows-gnu": (
        "SIZEOF_LONG=4 SIZEOF_WCHAR_T=2 MS_WINDOWS=1 Py_ENABLE_SHARED=1 HAVE_DECLSPEC_DLL=1",
        b"\x64\x86",
        b"LoadLibraryExW",
    ),
    "aarch64-macos": (
        "SIZEOF_LONG=8 SIZEOF_WCHAR_T=4 HAVE_UNISTD_H=1",
        b"\xcf\xfa\xed\xfe",
        b"_dlopen",
    ),
}


@pytest.mark.parametrize("target", TARGETS)
def test_the_core_compiles_for(target, tmp_path):
    facts, magic, call = TARGETS[target]
    headers, godot = tmp_path / "include", engine.find()
    shutil.copytree(interpreter.ensure_parts().include_folders[0], headers)
    defines = [f"#define {fact.replace('=', ' ')}\n" for fact in f"{COMMON} {facts}".split()]
    (headers / "pyconfig.h").write_text("".join(["#include <sys/types.h>\n", *defines]))
    dump = [godot.executable, "--headless", "--dump-gdextension-interface"]
    subprocess.run(dump, cwd=headers, capture_output=True, check=True)

    sources = sorted(ROOT.glob("addons/python/core/*.c"))
    flags = [flag for flag in FLAGS if flag not in ("-shared", "-O2")]
    zig = [environments.ensure(ROOT, "compiler"), "-m", "ziglang", "cc", "-target", target]
    # Zig adds an option for the linker even when nothing is linked.
    flags += ["-g0", "-fno-sanitize=all", "-Wno-unused-command-line-argument"]
    command = [*zig, *flags, "-isystem", headers, "-c"]
    objects = {}
    for source in sources:
        output = tmp_path / f"{source.stem}.o"
        compiling = [*command, source, "-o", output]
        steps.run(compiling, f"{source.name} failed", variables=project.tool_variables(godot))
        objects[source.stem] = output.read_bytes()
    assert all(data.startswith(magic) for data in objects.values())
    assert call in objects["platform"]
