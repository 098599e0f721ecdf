"""The players, on a terminal of our own. Each step waits for what it expects."""
import os
import pty
import select
import signal
import subprocess
import sys
import termios
from pathlib import Path

from project import NZC, ROOT, ProjectTest

PATIENCE = 60
# It prints the keys whenever they change.
ECHO = "before = 16\nwhile True:\n  now = keys()\n  if now != before:\n    print('keys', now, 'held')\n  before = now\n  frame()"
REQUEST, WITHDRAWAL, OWN_SCREEN, OLD_SCREEN, CURSOR = b"\33[>11u", b"\33[<u", b"\33[?1049h", b"\33[?1049l", b"\33[?25h"


class Terminal(ProjectTest):
    def start(self, *command: str | Path) -> None:
        self.outside, self.inside = pty.openpty()
        self.addCleanup(os.close, self.inside)
        self.keyboard = open(self.outside, "wb", buffering=0)
        self.addCleanup(self.keyboard.close)
        self.settings = termios.tcgetattr(self.inside)
        self.unread = b""
        self.player = subprocess.Popen(command, stdin=self.inside, stdout=self.inside, stderr=self.inside, cwd=self.folder)
        self.addCleanup(self.player.wait)
        self.addCleanup(self.player.kill)

    def play(self, source: str, *options: str) -> None:
        self.start(NZC, "run", self.game(source), "--target=click4", *options)
        self.expect(OWN_SCREEN, REQUEST)

    def expect(self, *texts: bytes) -> None:
        for text in texts:
            while text not in self.unread:
                self.assertTrue(select.select([self.outside], [], [], PATIENCE)[0], f"{text!r} is not in {self.unread[-300:]!r}")
                self.unread += os.read(self.outside, 1 << 16)
            self.unread = self.unread.partition(text)[2]

    def press(self, typed: bytes, held: int) -> None:
        self.keyboard.write(typed)
        self.expect(b"keys %d held" % held)

    def expect_restored(self, status: int, *afterwards: bytes) -> None:
        self.expect(WITHDRAWAL, CURSOR, OLD_SCREEN, *afterwards)
        self.assertEqual(self.player.wait(PATIENCE), status)
        self.assertEqual(termios.tcgetattr(self.inside), self.settings)

    def test_two_keys_are_held_where_releases_are_reported(self) -> None:
        self.play(ECHO)
        self.press(b"\33[?11u\33[A", 1)
        self.press(b"\33[100;1:1u", 3)
        self.press(b"\33[100;1:2u\33[1;1:3A", 2)
        self.press(b"\33[1;129:1D\33[1;1", 10)  # With Num Lock, and then the first half of a release.
        self.press(b":3D", 2)
        self.press(b"\33[115u\33[115;1:3u", 6)  # Even the shortest tap is seen.
        self.expect(b"keys 2 held")
        self.press(b"\33[O", 0)
        self.keyboard.write(b"\33[99;5u")
        self.expect_restored(0, b"keys 1 held\r\nkeys 3 held\r\n")

    def test_otherwise_a_key_is_let_go_by_itself(self) -> None:
        self.play(ECHO)
        for typed, held in ((b"\33[C", 2), (b"\33OB", 4), (b"a", 8)):
            self.press(typed, held)
            self.expect(b"keys 0 held")
        self.keyboard.write(b"q")
        self.expect_restored(0)

    def test_each_way_to_leave_restores_the_terminal(self) -> None:
        for typed in (b"\3", b"\33", b"\33[27u", b"\33[113u"):
            with self.subTest(typed):
                self.play("while True: frame()", "--stats")
                self.keyboard.write(typed)
                self.expect_restored(0, b"late updates: 0 of")
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGUSR1):
            with self.subTest(number.name):
                self.play("while True: frame()")
                self.player.send_signal(number)
                self.expect_restored(-number)

    def test_a_time_limit_restores_the_terminal(self) -> None:
        self.play("while True: frame()", "--time-limit=0.01")
        self.expect_restored(1, b"ran past --time-limit")

    def test_an_error_restores_the_terminal_and_gives_its_line(self) -> None:
        self.play("while True:\n  play([0][keys()])\n  frame()")
        self.keyboard.write(b"w")
        self.expect_restored(1, b"line 3", b"IndexError")

    def test_the_player_ends_when_its_terminal_does(self) -> None:
        self.play("while True: frame()")
        self.keyboard.close()
        self.assertEqual(self.player.wait(PATIENCE), 0)

    def test_a_game_that_is_too_large_says_so(self) -> None:
        self.play("while True: frame()", "--max-size=9")
        self.expect(b"too large: ", b" of 9 nibbles")

    def test_cpython_plays_too(self) -> None:
        self.start(sys.executable, ROOT / "tools/python/click4.py", self.game("fill(0, 0, 1, 1, 1)\n" + ECHO))
        self.expect(b"keys 0 held", "\33[38;2;255;0;0;48;2;31;31;31m▀".encode())
        self.press(b"\33[D", 8)
        self.keyboard.write(b"q")
        self.assertEqual(self.player.wait(PATIENCE), 0)
        self.assertEqual(termios.tcgetattr(self.inside), self.settings)
