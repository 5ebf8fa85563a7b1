"""Where the shipped files are."""

from pathlib import Path

ROOT = Path(__file__).parent.parent
RESOURCES = ROOT / "resources"
