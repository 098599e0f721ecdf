"""click4.py alone, against what docs/games.md promises."""
import subprocess
import sys

from project import NZC, ROOT, ProjectTest

import click4


def lit(update: click4.Update) -> dict[tuple[int, int], int]:
    return {(x, y): update.pixel(x, y) for y in range(64) for x in range(64) if update.pixel(x, y)}


class Module(ProjectTest):
    def drawn(self, source: str) -> dict[tuple[int, int], int]:
        return lit(click4.run(self.game(source))[-1])

    def test_a_drawing_spills_and_a_clipped_one_does_not(self) -> None:
        self.assertEqual(self.drawn("draw(sprite('12 34'), 63, 5)"), {(63, 5): 1, (0, 6): 2, (63, 6): 3, (0, 7): 4})
        self.assertEqual(self.drawn("draw_clipped(sprite('12 34'), 63, -1)"), {(63, 0): 3})
        self.assertEqual(self.drawn("fill_clipped(-5, 63, 7, 9, 4)"), {(0, 63): 4, (1, 63): 4})

    def test_a_press_lasts_one_update(self) -> None:
        updates = click4.run(self.game("while True:\n  play(pressed())\n  frame()"), "none up:2 up+left none up")
        self.assertEqual([update.sounds for update in updates], [(0,), (1,), (0,), (8,), (0,), (1,)])

    def test_a_tune_repeats_and_makes_room_for_an_effect(self) -> None:
        game = self.game("tune([Note.A, Note.B])\nwhile True:\n  if keys(): play(Note.MEOW)\n  frame()")
        played = [(time, *update.sounds) for time, update in enumerate(click4.run(game, "none:20 up none:50")) if update.sounds]
        self.assertEqual(played, [(0, 1), (16, 3), (20, 13), (48, 1), (64, 3)])

    def test_a_tile_map_draws_what_it_is_given(self) -> None:
        source = "room = TileMap([sprite('..'), sprite('12')], 2, 2, x=10, y=20)\nroom.load([' #'], ' #')\nroom[0, 1] = room[1, 0]"
        self.assertEqual(self.drawn(source), {(12, 20): 1, (13, 20): 2, (10, 21): 1, (11, 21): 2})
        with self.assertRaises(IndexError):
            self.drawn(source + "\nroom[-1, 0]")

    def test_a_bot_can_play_and_each_run_starts_afresh(self) -> None:
        (self.folder / "hero.py").write_text("x = 0\n")
        game = self.game("import hero\nwhile True:\n  hero.x += keys() == Key.RIGHT\n  fill(hero.x, 0, 1, 1, 5)\n  frame()")
        for _ in range(2):
            self.assertEqual(len(click4.run(game, lambda update: None if update.pixel(7, 0) else click4.Key.RIGHT)), 8)

    def test_a_game_that_never_waits_is_stopped(self) -> None:
        with self.assertRaisesRegex(RuntimeError, "without calling frame"):
            click4.run(self.game("while not keys(): pass"))

    def test_nzc_writes_it_and_it_runs_from_beside_a_game(self) -> None:
        game = self.game("fill(1, 2, 3, 4, keys())\nwhile True: frame()")
        subprocess.run([NZC, "module", "-o", "click4.py"], cwd=self.folder, check=True)
        self.assertEqual((self.folder / "click4.py").read_text(), (ROOT / "tools/python/click4.py").read_text())
        subprocess.run([sys.executable, game], stdin=subprocess.DEVNULL, check=True, timeout=60)
        subprocess.run([sys.executable, "-m", "click4", game, "--keys=left:5", "--screenshot=python.png"], cwd=self.folder, check=True)
        # A picture of this size is a cartridge, so nzc can read it out.
        subprocess.run([NZC, "run", game, "--target=click4", "--keys=left:30", "--screenshot=nzc.png"], cwd=self.folder, check=True)
        ours, theirs = (subprocess.check_output([NZC, "disasm", self.folder / name]) for name in ("python.png", "nzc.png"))
        self.assertEqual(ours, theirs)
        self.assertIn(b"rjmp", ours)
