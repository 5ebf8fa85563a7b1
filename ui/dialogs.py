"""Opens an algorithm's own dialog."""

from typing import Any


def open_dialog(algorithm: str, parameters: dict[str, Any] | None = None) -> None:
    import processing

    processing.execAlgorithmDialog(f"relatum:{algorithm}", parameters or {})
