import re
import subprocess
import sys


def test_the_reference_is_up_to_date(root, tmp_path):
    subprocess.run([sys.executable, root / "tools/make_reference.py", tmp_path], check=True)
    for page in ("algorithms.md", "columns.md"):
        assert (tmp_path / page).read_text() == (root / "docs" / page).read_text(), "run tools/make_reference.py"


def test_links_lead_somewhere(root):
    for page in (root / "README.md", *(root / "docs").glob("*.md")):
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), (page.name, target)
