"""What the tests in this folder share. They run with `python3 -m unittest discover -s tests/python`."""
import os
import sys
import tempfile
import unittest
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NZC = Path(os.environ.get("NZC", ROOT / "build/nzc"))
sys.path += [str(ROOT / "tools/python"), str(ROOT / "tools/fuzz")]


class ProjectTest(unittest.TestCase):
    """Each test has a folder of its own."""

    def setUp(self) -> None:
        folder = tempfile.TemporaryDirectory()
        self.addCleanup(folder.cleanup)
        self.folder = Path(folder.name)

    def game(self, source: str) -> Path:
        path = self.folder / "game.nz"
        path.write_text("from click4 import *\n" + source + "\n")
        return path
