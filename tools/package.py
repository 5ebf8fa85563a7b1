"""Writes the plugin's ZIP. Optional argument: FOLDER (dist)"""

import sys
from configparser import ConfigParser
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = (
    "__init__.py",
    "plugin.py",
    "metadata.txt",
    "LICENSE",
    "README.md",
    "CHANGELOG.md",
    "algorithms",
    "qgis_io",
    "core",
    "ui",
    "resources",
    "docs",
)


def package(folder: Path) -> Path:
    metadata = ConfigParser(interpolation=None)
    metadata.read(ROOT / "metadata.txt", encoding="utf-8")
    folder.mkdir(parents=True, exist_ok=True)
    target = folder / f"relatum-{metadata['general']['version']}.zip"
    with ZipFile(target, "w", ZIP_DEFLATED, strict_timestamps=False) as archive:
        for name in SHIPPED:
            for path in sorted([ROOT / name, *(ROOT / name).rglob("*")]):
                inside = path.relative_to(ROOT)
                if path.is_file() and not any(part == "__pycache__" or part.startswith(".") for part in inside.parts):
                    archive.write(path, f"relatum/{inside.as_posix()}")
    return target


if __name__ == "__main__":
    print(package(Path(sys.argv[1]) if len(sys.argv) > 1 else ROOT / "dist"))
