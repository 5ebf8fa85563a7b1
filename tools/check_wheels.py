"""Checks that the wheels which Relatum needs link only to libraries that a stock Windows or macOS machine has.

With no argument, it has pip fetch them for each platform. Or name wheels, or further requirements, to check those.
"""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import pefile
from macholib.MachO import MachO

from relatum.core.install.packages import REQUIRED
from relatum.core.resources import ROOT

PYTHON = "3.12"
"""That of QGIS's official installers."""
PLATFORMS = ("win_amd64", "macosx_14_0_arm64", "macosx_14_0_x86_64")
_MACOS_SYSTEM = ("/usr/lib/", "/System/Library/")
# Windows' own, and Python's with its C runtime. QGIS brings the C++ runtime, msvcp140, but not OpenMP's.
_WINDOWS_SYSTEM = re.compile(
    r"(api-ms-win-.*|python3\d*|vcruntime140(_1)?|msvcp140(_1|_2)?|ucrtbase|msvcrt|kernel32|user32|gdi32|advapi32|shell32"
    r"|shlwapi|ole32|oleaut32|comctl32|psapi|version|ntdll|rpcrt4|userenv|dbghelp|iphlpapi|ws2_32|wsock32|winhttp|wininet"
    r"|wldap32|normaliz|crypt32|bcrypt|bcryptprimitives|ncrypt|secur32|webservices|odbc32|odbccp32)\.dll"
)


def linked(name: str, content: bytes) -> Iterator[str]:
    """The libraries that a compiled file for Windows or macOS asks for."""
    if content.startswith(b"MZ"):
        file = pefile.PE(data=content, fast_load=True)
        file.parse_data_directories([pefile.DIRECTORY_ENTRY["IMAGE_DIRECTORY_ENTRY_IMPORT"]], import_dllnames_only=True)
        yield from (entry.dll.decode().lower() for entry in getattr(file, "DIRECTORY_ENTRY_IMPORT", ()))
        return
    with TemporaryDirectory() as folder:
        (path := Path(folder, name)).write_bytes(content)
        for header in MachO(str(path), allow_unknown_load_commands=True).headers:
            yield from (library for _, _, library in header.walkRelocatables())


def absent_libraries(wheel: Path) -> list[str]:
    """Those that neither the wheel nor the system has."""
    with ZipFile(wheel) as archive:
        compiled = [name for name in archive.namelist() if name.lower().endswith((".so", ".dylib", ".dll", ".pyd"))]
        names = {member: PurePosixPath(member).name.lower() for member in compiled}
        needed = {library for member, name in names.items() for library in linked(name, archive.read(member))}
    return sorted(library for library in needed if not _is_there(library, set(names.values())))


def _is_there(library: str, bundled: set[str]) -> bool:
    if library.startswith("/"):  # A copy in the wheel would not be looked for.
        return library.startswith(_MACOS_SYSTEM)
    return PurePosixPath(library).name.lower() in bundled or bool(_WINDOWS_SYSTEM.fullmatch(library))


def required() -> list[str]:
    """What the plugin's button installs, and what the command does."""
    import tomllib

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    return [*(package.requirement for package in REQUIRED.values()), *project["dependencies"]]


def fetch(requirements: Sequence[str], folder: str) -> list[Path]:
    for platform in PLATFORMS:
        options = ["--only-binary=:all:", "--platform", platform, "--python-version", PYTHON, "--dest", folder]
        subprocess.run([sys.executable, "-m", "pip", "download", "--quiet", *options, *requirements], check=True)
    return sorted(Path(folder).glob("*.whl"))


def main(arguments: Sequence[str]) -> int:
    with TemporaryDirectory() as folder:
        are_files = arguments and all(argument.endswith(".whl") for argument in arguments)
        wheels = list(map(Path, arguments)) if are_files else fetch(arguments or required(), folder)
        faults = {wheel.name: absent for wheel in wheels if (absent := absent_libraries(wheel))}
    for name, absent in faults.items():
        print(f"{name} needs {', '.join(absent)}")
    print(f"{len(wheels) - len(faults)} of {len(wheels)} wheels need only what a stock machine has.")
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
