"""Opens an algorithm's own dialog."""


def open_dialog(algorithm: str) -> None:
    import processing

    processing.execAlgorithmDialog(f"relatum:{algorithm}")
