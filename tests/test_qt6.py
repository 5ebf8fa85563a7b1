"""What Qt 5 accepts and Qt 6, which QGIS 4 uses, does not."""

import ast
from importlib import import_module

GONE = {"exec_", "QRegExp", "QDesktopWidget", "QTextCodec", "PyQt5", "PyQt6", "setMargin", "toTime_t"}


def faults_in(source):
    tree, classes = ast.parse(source), {}
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and (node.module or "").startswith("qgis."):
            classes |= {
                one.asname or one.name: getattr(import_module(node.module), one.name, None) for one in node.names
            }
    for node in ast.walk(tree):
        words = {getattr(node, part, None) for part in ("attr", "id", "name", "module")}
        yield from GONE & {word.partition(".")[0] for word in words if isinstance(word, str)}
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name):
            owner = classes.get(node.value.id)
            kind = type(getattr(owner, node.attr, None))
            # An enum's members must be named through the enum: Qt.AlignmentFlag.AlignLeft.
            if isinstance(owner, type) and issubclass(kind, int) and kind not in (int, bool, owner):
                yield f"{node.value.id}.{node.attr}"


def test_the_check_finds_old_forms():
    source = "from qgis.PyQt.QtCore import Qt\nimport PyQt5.QtGui\nQt.AlignLeft, Qt.AlignmentFlag.AlignTop, box.exec_()"
    assert set(faults_in(source)) == {"PyQt5", "Qt.AlignLeft", "exec_"}


def test_the_plugin_uses_none(root):
    paths = [root / "plugin.py", *(root / "algorithms").rglob("*.py"), *(root / "ui").rglob("*.py")]
    assert [(path.name, fault) for path in paths for fault in faults_in(path.read_text(encoding="utf-8"))] == []
