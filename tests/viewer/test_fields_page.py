import subprocess
import sys
from pathlib import Path

from conftest import PROGRAM

DOCS = Path(__file__).parents[2] / "docs"


def test_the_reference_of_fields_is_that_of_the_declarations(tmp_path):
    fresh = tmp_path / "fields.md"
    command = [sys.executable, DOCS / "write_fields.py", "--program", PROGRAM, "--output", fresh]
    subprocess.run(command, check=True, timeout=120)
    assert (DOCS / "fields.md").read_text("utf-8") == fresh.read_text("utf-8"), "run python3 docs/write_fields.py"
