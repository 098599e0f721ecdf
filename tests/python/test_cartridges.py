"""Cartridges against click4.py."""
import random
import struct
import zlib

from project import NZC, ROOT, ProjectTest

from compare_game import compare, random_keys


def random_png(chance: random.Random, kind: int, depth: int, is_interlaced: bool) -> bytes:
    """Of 8 × 8 pixels. Any bytes are a sound picture, whatever filter each line names."""
    bits = depth * {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[kind]
    widths = [1, 1, 2, 2, 2, 4, 4, 4, 4, 4, 4, 8, 8, 8, 8] if is_interlaced else [8] * 8
    lines = b"".join(bytes([chance.randrange(5)]) + chance.randbytes((width * bits + 7) // 8) for width in widths)
    chunks = [b"IHDR" + struct.pack(">IIBBBBB", 8, 8, depth, kind, 0, 0, is_interlaced),
              *([b"PLTE" + chance.randbytes(3 << depth)] if kind == 3 else []), b"IDAT" + zlib.compress(lines), b"IEND"]
    return b"\x89PNG\r\n\x1a\n" + b"".join(struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks)


class Cartridges(ProjectTest):
    def check(self, source: str, expected: str = "agrees", keys: str = "none:3") -> None:
        verdict = compare(self.game(source), keys, NZC)
        self.assertEqual(verdict.name, expected, verdict.detail)

    def test_each_sample_agrees(self) -> None:
        games = sorted((ROOT / "tests/games").glob("*.nz"))
        self.assertTrue(games)
        for game in games:
            with self.subTest(game.name):
                verdict = compare(game, "up+down " + random_keys(1, 300), NZC)
                self.assertTrue(verdict.is_good(), verdict.detail)

    def test_the_whole_font_agrees(self) -> None:
        characters = "".join(map(chr, range(32, 96))) + "az{~é"
        for start in range(0, len(characters), 24):
            self.check("\n".join(f"text(1, {at - start}, {characters[at:at + 12]!r}, 9)" for at in (start, start + 12)))

    def test_the_whole_sequence_of_random_agrees(self) -> None:
        self.check("while True:\n  for _ in range(200):\n    play(random())\n  frame()", keys="none:230")

    def test_a_picture_is_read_alike_in_each_form(self) -> None:
        chance = random.Random(1)
        forms = [(0, 1), (0, 4), (0, 16), (2, 8), (2, 16), (3, 2), (3, 8), (4, 8), (6, 8), (6, 16)]
        for index, (kind, depth) in enumerate(forms * 2):
            (self.folder / f"{index}.png").write_bytes(random_png(chance, kind, depth, index >= len(forms)))
        self.check("\n".join(f"draw(sprite('{index}.png'), {index % 8 * 8}, {index // 8 * 8})" for index in range(2 * len(forms))))

    def test_errors_agree_with_their_lines(self) -> None:
        for mistake in ("[1, 2][keys()]", "9 // (keys() - 2)", "number(0, 0, 1 - keys()) or 0"):
            with self.subTest(mistake):
                self.check(f"while True:\n  play(1)\n  play({mistake})\n  frame()", "raises alike", "none:2 right")

    def test_a_difference_is_found(self) -> None:
        # Only the cartridge has code in its memory.
        for difference in ("fill(0, 0, 1, 1, seen)", "play(seen)", "print(seen)", "[0][seen]"):
            with self.subTest(difference):
                self.check(f"seen = peek(0, 0)\nframe()\n{difference}", "differs")
