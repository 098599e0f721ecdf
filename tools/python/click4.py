"""The `click4` module for CPython. A game with no sized types draws and plays here what its cartridge does.

    python3 game.nz                                    play it in the terminal
    python3 -m click4 game.nz --keys "up:3 none:20" --screenshot last.png
    click4.run("game.nz", "up:3 none:20")[-1].pixel(12, 30)      in a test

There are no ticks here: an update is one call of `frame`, however much work it does. This is one file, with only the
standard library, so that it can lie beside a game.
"""
from __future__ import annotations

import argparse
import atexit
import itertools
import os
import re
import runpy
import select
import struct
import sys
import time
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable, Iterator, Sequence

__all__ = ["Key", "Note", "TileMap", "asm", "clear", "draw", "draw_clipped", "fill", "fill_clipped", "frame", "keys",
           "number", "peek", "play", "poke", "pressed", "random", "sprite", "text", "tune"]

SIDE = 64
PALETTE = [(31, 31, 31), (255, 0, 0), (255, 109, 0), (255, 218, 0), (182, 255, 0), (72, 255, 0), (0, 255, 36),
           (0, 255, 145), (0, 255, 255), (0, 145, 255), (0, 36, 255), (72, 0, 255), (182, 0, 255), (255, 0, 218),
           (255, 0, 109), (223, 223, 223)]

# The characters from the space to `_`, with an octal digit for each row of three pixels.
_GLYPHS = """
    00000 22202 55000 57575 36236 51245 25253 22000 12221 42224 52500 02720 00024 00700 00002 11244
    75557 26227 71747 71317 55711 74717 74757 71122 75757 75717 02020 02024 12421 07070 42124 71202
    25743 25755 65656 34443 65556 74647 74644 34553 55755 72227 11152 55655 44447 57755 65555 25552
    65644 25563 65655 34216 72222 55557 55552 55775 55255 55222 71247 64446 44211 31113 25000 00007
""".split()
_GLYPH_WIDTH, _GLYPH_HEIGHT = 4, 5
_LARGEST_SPRITE = 16
_UPDATES_PER_SECOND = 30
_UPDATES_OF_SOUND = 16
_IDLE_SCRIPT = "none:300"


# The module, as docs/games.md describes it.

class Key:
    UP = 1
    RIGHT = 2
    DOWN = 4
    LEFT = 8


class Note:
    REST, A, A_SHARP, B, C, C_SHARP, D, D_SHARP, E, F, F_SHARP, G, G_SHARP, MEOW, ALT2, ALT3 = range(16)


@dataclass(frozen=True)
class Sprite:
    rows: tuple[bytes, ...]


def sprite(picture: str) -> Sprite:
    if picture.lower().endswith(".png"):
        rows = _read_png((Path(sys.argv[0]).parent / picture).read_bytes())
    else:
        rows = [bytes(int(pixel, 16) for pixel in row.replace(".", "0")) for row in picture.split()]
    if not rows or max(len(rows), len(rows[0])) > _LARGEST_SPRITE:
        raise ValueError("a sprite has 1 to 16 rows and columns")
    if any(len(row) != len(rows[0]) for row in rows):
        raise ValueError("the rows of a sprite must all be as long as the first")
    return Sprite(tuple(rows))


def draw(picture: Sprite, x: int, y: int) -> None:
    _console.copy(picture.rows, x, y)


def draw_clipped(picture: Sprite, x: int, y: int) -> None:
    for down, row in enumerate(picture.rows):
        for across, colour in enumerate(row):
            if 0 <= x + across < SIDE and 0 <= y + down < SIDE:
                _console.screen[(y + down) * SIDE + x + across] = colour


def fill(x: int, y: int, width: int, height: int, colour: int) -> None:
    _console.copy([bytes([colour & 15]) * (width & 255)] * (height & 255), x, y)


def fill_clipped(x: int, y: int, width: int, height: int, colour: int) -> None:
    columns, rows = range(max(x, 0), min(x + width, SIDE)), range(max(y, 0), min(y + height, SIDE))
    fill(columns.start, rows.start, len(columns), len(rows), colour)


def clear(colour: int = 0) -> None:
    _console.background = colour
    fill(0, 0, SIDE, SIDE, colour)


def text(x: int, y: int, string: str, colour: int = 15) -> None:
    codes = [code - ord(" ") for code in string.encode().upper()]
    glyphs = [_GLYPHS[code if 0 <= code < len(_GLYPHS) else ord("?") - ord(" ")] for code in codes]
    rows = ["".join(f"{int(glyph[row]):03b}0" for glyph in glyphs) for row in range(_GLYPH_HEIGHT)]
    _console.copy([bytes(colour & 15 if bit == "1" else 0 for bit in row) for row in rows], x, y)


def number(x: int, y: int, value: int) -> None:
    if not 0 <= value <= 65535:
        raise ValueError("a number must be from 0 to 65535")
    digits = f"{value:d}"
    before = _console.digits_drawn.get((x, y), 1)
    if before > len(digits):
        fill(x + _GLYPH_WIDTH, y, (before - 1) * _GLYPH_WIDTH, _GLYPH_HEIGHT, _console.background)
    _console.digits_drawn[x, y] = len(digits)
    text(x, y, digits)


class TileMap:
    def __init__(self, pictures: Sequence[Sprite], columns: int, rows: int, x: int = 0, y: int = 0) -> None:
        if len(pictures) > 16:
            raise ValueError("a tile map has at most 16 pictures")
        self._pictures, self._x, self._y = pictures, x, y
        self._width, self._height = len(pictures[0].rows[0]), len(pictures[0].rows)
        self._tiles = {(column, row): 0 for row in range(rows) for column in range(columns)}

    def __getitem__(self, cell: tuple[int, int]) -> int:
        if cell not in self._tiles:
            raise IndexError("the tile map has no such cell")
        return self._tiles[cell]

    def __setitem__(self, cell: tuple[int, int], tile: int) -> None:
        if cell not in self._tiles or not 0 <= tile < len(self._pictures):
            raise IndexError("the tile map has no such cell or picture")
        self._tiles[cell] = int(tile)
        draw(self._pictures[tile], self._x + cell[0] * self._width, self._y + cell[1] * self._height)

    def load(self, lines: Sequence[str], legend: str) -> None:
        for column, row in self._tiles:
            is_given = row < len(lines) and column < len(lines[row])
            self[column, row] = legend.index(lines[row][column]) if is_given else 0

    def draw(self) -> None:
        for cell, tile in self._tiles.items():
            self[cell] = tile


def keys() -> int:
    return _console.host().held()


def pressed() -> int:
    return _console.pressed


def play(note: int) -> None:
    _console.sounds.append(note & 15)
    if _console.updates_of_sound < 256 - _UPDATES_OF_SOUND:
        _console.updates_of_sound += _UPDATES_OF_SOUND


def tune(notes: Sequence[int], repeat: bool = True) -> None:
    if len(notes) > 255:
        raise ValueError("a tune has at most 255 notes")
    positions = range(len(notes))
    _console.notes_to_come = (notes[position] for position in (itertools.cycle(positions) if repeat else positions))


def frame() -> None:
    _console.updates_of_sound = max(_console.updates_of_sound - 1, 0)
    if not _console.updates_of_sound:
        for note in itertools.islice(_console.notes_to_come, 1):
            play(note)
    _console.host().end_update(_console.take_update())
    before, _console.held = _console.held, keys()
    _console.pressed = _console.held & ~before


def random() -> int:
    state = _console.random_state
    _console.random_stir = (_console.random_stir + state + 1) & 255
    _console.random_state = ((state << 4 | state >> 4) + _console.random_stir) & 255
    return _console.random_state


def peek(x: int, y: int) -> int:
    return _console.memory.get(_cell(x, y), 0)


def poke(x: int, y: int, value: int) -> None:
    _console.memory[_cell(x, y)] = value & 15


def asm(source: str) -> None:
    raise NotImplementedError("assembly runs only in a cartridge")


# The console, and what it is connected to.

@dataclass(frozen=True)
class Update:
    """What a call of `frame` shows, and the sounds that were queued since the last."""
    screen: bytes
    sounds: tuple[int, ...]

    def pixel(self, x: int, y: int) -> int:
        return self.screen[y * SIDE + x]

    def row(self, y: int) -> bytes:
        return self.screen[y * SIDE:(y + 1) * SIDE]


def _cell(x: int, y: int) -> int:
    return (y & 255) * SIDE + (x & 255)


@dataclass
class _Console:
    connected: _Script | _Terminal | None = None
    screen: bytearray = field(default_factory=lambda: bytearray(SIDE * SIDE))
    memory: dict[int, int] = field(default_factory=dict)
    sounds: list[int] = field(default_factory=list)
    background: int = 0
    digits_drawn: dict[tuple[int, int], int] = field(default_factory=dict)
    held: int = 0
    pressed: int = 0
    updates_of_sound: int = 0
    notes_to_come: Iterator[int] = iter(())
    random_state: int = 0
    random_stir: int = 0

    def host(self) -> _Script | _Terminal:
        if self.connected is None:
            self.connected = _Terminal() if _is_on_terminal() else _Script(_IDLE_SCRIPT)
        return self.connected

    def copy(self, rows: Sequence[bytes], x: int, y: int) -> None:
        """What is past the right edge spills into the next row, as on the console."""
        for start, row in zip(range(_cell(x, y), len(self.screen), SIDE), rows):
            shown = row[:len(self.screen) - start]
            self.screen[start:start + len(shown)] = shown

    def take_update(self) -> Update:
        update = Update(bytes(self.screen), tuple(self.sounds))
        self.sounds.clear()
        return update


_console = _Console()


class _Stop(SystemExit):
    """Ends a game from outside."""


def parse_keys(script: str) -> Iterator[int]:
    """The keys of each update, from a script such as `right:30 none:5 up+left`."""
    bits = {"none": 0, "up": Key.UP, "right": Key.RIGHT, "down": Key.DOWN, "left": Key.LEFT}
    steps = []
    for word in script.lower().replace(",", " ").split():
        names, colon, count = word.partition(":")
        if (colon and not count.isdecimal()) or not set(names.split("+")) <= set(bits):
            raise ValueError(f"`{word}` is not up, right, down, left or none, with any number of updates after a colon")
        steps.append(itertools.repeat(sum(bits[name] for name in set(names.split("+"))), int(count or 1)))
    return itertools.chain(*steps)


class _Script:
    """Holds keys as it is told, keeps each update, and stops the game when it has no more keys."""
    MOST_LOOKS = 1_000_000  # The keys change only at a frame, so a game that waits for them without one is stuck.

    def __init__(self, player: str | Callable[[Update], int | None]) -> None:
        self.updates: list[Update] = []
        self.looks = 0
        self.next_keys: Callable[[Update], int | None]
        if isinstance(player, str):
            script = parse_keys(player)
            self.keys, self.next_keys = next(script, 0), lambda _: next(script, None)
        else:
            self.keys, self.next_keys = 0, player

    def held(self) -> int:
        self.looks += 1
        if self.looks > self.MOST_LOOKS:
            raise _Stop("the game waits for a key without calling frame()")
        return self.keys

    def end_update(self, update: Update) -> None:
        self.updates.append(update)
        held = self.next_keys(update)
        if held is None:
            raise _Stop
        self.keys, self.looks = held & 15, 0


def _is_on_terminal() -> bool:
    return os.name == "posix" and sys.stdin.isatty() and sys.stdout.isatty()


class _Terminal:
    """Each character shows two pixels. What the game prints scrolls under them."""
    KEYS = {b"w": Key.UP, b"d": Key.RIGHT, b"s": Key.DOWN, b"a": Key.LEFT,
            b"A": Key.UP, b"C": Key.RIGHT, b"B": Key.DOWN, b"D": Key.LEFT}  # An arrow ends in a capital.
    HOLD_SECONDS = 1 / 8  # No release is reported.

    def __init__(self) -> None:
        import termios
        import tty
        atexit.register(termios.tcsetattr, sys.stdin, termios.TCSAFLUSH, termios.tcgetattr(sys.stdin))
        tty.setcbreak(sys.stdin)
        print(f"\33[2J\33[{SIDE // 2 + 1};1Harrows or w a s d to play, q to leave", flush=True)
        self.keys, self.held_until, self.due = 0, 0.0, time.monotonic()
        self.shown = b""

    def held(self) -> int:
        if time.monotonic() > self.due + 1 / 4:  # It may be waiting for a key without a frame.
            self.show(Update(bytes(_console.screen), ()))
        while select.select([sys.stdin], [], [], 0)[0]:
            for typed in re.findall(rb"\x1b[\[O][A-D]|[a-z]", os.read(sys.stdin.fileno(), 256) or b"q"):
                if typed == b"q":
                    raise _Stop
                self.keys, self.held_until = self.KEYS.get(typed[-1:], 0), time.monotonic() + self.HOLD_SECONDS
        return self.keys if time.monotonic() < self.held_until else 0

    def show(self, update: Update) -> None:
        if update.screen == self.shown:
            return
        self.shown = update.screen
        colours = [";".join(map(str, colour)) for colour in PALETTE]
        rows = ("".join(f"\33[38;2;{colours[top]};48;2;{colours[bottom]}m" + "▀" * len(list(alike))
                        for (top, bottom), alike in itertools.groupby(zip(update.row(y), update.row(y + 1))))
                for y in range(0, SIDE, 2))
        print("\0337\33[H" + "\33[0m\n".join(rows) + "\33[0m\0338", end="", flush=True)

    def end_update(self, update: Update) -> None:
        self.show(update)
        self.due = max(self.due + 1 / _UPDATES_PER_SECOND, time.monotonic())
        time.sleep(max(self.due - time.monotonic(), 0))


# PNG files.

def _unfilter(data: Iterator[int], length: int, count: int, step: int) -> Iterator[bytearray]:
    """Takes `count` lines of `length` bytes, in which a pixel is `step` bytes."""
    above = bytearray(length)
    for _ in range(count):
        kind, line = next(data), bytearray(itertools.islice(data, length))
        for index, up in enumerate(above):
            left, corner = (line[index - step], above[index - step]) if index >= step else (0, 0)
            distances = [abs(left + up - corner - near) for near in (left, up, corner)]
            nearest = (left, up, corner)[distances.index(min(distances))]
            line[index] = (line[index] + (0, left, up, (left + up) // 2, nearest)[kind]) & 255
        yield line
        above = line


def _read_png(file: bytes) -> list[bytes]:
    """Takes the nearest colour of the palette to each pixel and ignores alpha, as the console does."""
    if not file.startswith(b"\x89PNG"):
        raise ValueError("this is not a PNG file")
    chunks: dict[bytes, bytes] = {}
    at = 8
    while at < len(file):
        size, name = struct.unpack_from(">I4s", file, at)
        chunks[name] = chunks.get(name, b"") + file[at + 8:at + 8 + size]
        at += size + 12
    width, height, depth, kind, _, _, is_interlaced = struct.unpack(">IIBBBBB", chunks[b"IHDR"])
    channels = {0: 1, 2: 3, 3: 1, 4: 2, 6: 4}[kind]
    top_bits = min(depth, 8)

    def colour_at(line: bytearray, index: int) -> int:
        starts = range(index * channels * depth, (index + 1) * channels * depth, depth)
        samples = [line[start // 8] >> (8 - top_bits - start % 8) & (2 ** top_bits - 1) for start in starts]
        if kind == 3:
            samples = list(chunks[b"PLTE"][3 * samples[0]:][:3])
        elif channels < 3:
            samples = [samples[0] * 255 // (2 ** top_bits - 1)] * 3
        distances = [sum((a - b) ** 2 for a, b in zip(colour, samples)) for colour in PALETTE]
        return distances.index(min(distances))

    data = iter(zlib.decompress(chunks[b"IDAT"]))
    rows = [bytearray(width) for _ in range(height)]
    interlacing = [(0, 0, 8, 8), (4, 0, 8, 8), (0, 4, 4, 8), (2, 0, 4, 4), (0, 2, 2, 4), (1, 0, 2, 2), (0, 1, 1, 2)]
    for first_x, first_y, x_step, y_step in interlacing if is_interlaced else [(0, 0, 1, 1)]:
        xs, ys = range(first_x, width, x_step), range(first_y, height, y_step)
        lines = _unfilter(data, (len(xs) * channels * depth + 7) // 8, len(ys) if xs else 0, (channels * depth + 7) // 8)
        for y, line in zip(ys, lines):
            rows[y][first_x::x_step] = bytes(colour_at(line, index) for index in range(len(xs)))
    return [bytes(row) for row in rows]


def _write_png(update: Update) -> bytes:
    chunks = [(b"IHDR", struct.pack(">IIBBBBB", SIDE, SIDE, 8, 3, 0, 0, 0)), (b"PLTE", bytes(itertools.chain(*PALETTE))),
              (b"IDAT", zlib.compress(b"".join(b"\0" + update.row(y) for y in range(SIDE)))), (b"IEND", b"")]
    return b"\x89PNG\r\n\x1a\n" + b"".join(
        struct.pack(">I", len(data)) + name + data + struct.pack(">I", zlib.crc32(name + data)) for name, data in chunks)


# Running a game from outside.

def _execute(game: str | os.PathLike[str], host: _Script | None) -> None:
    """As `python3 game` does, on a new console."""
    global _console
    _console = _Console(host)
    folder = Path(game).resolve().parent
    modules_before = set(sys.modules)
    sys.path.insert(0, str(folder))
    try:
        runpy.run_path(os.fspath(game), run_name="__main__")
    finally:
        sys.path.remove(str(folder))
        # The game's own modules must start afresh next time.
        for name in set(sys.modules) - modules_before:
            if folder in Path(getattr(sys.modules[name], "__file__", None) or "/").parents:
                del sys.modules[name]


def run(game: str | os.PathLike[str], keys: str | Callable[[Update], int | None] = _IDLE_SCRIPT) -> list[Update]:
    """Runs the game in that file and gives its updates, with one more if it ends by itself. Its errors are raised.

    `keys` is a script, or a function that gets each update and gives the keys for the next, or `None` to stop.
    """
    host = _Script(keys)
    try:
        _execute(game, host)
    except _Stop as stop:
        if stop.code:
            raise RuntimeError(stop.code) from None
        return host.updates
    except SystemExit as exit:
        if exit.code:
            raise
    return host.updates + [_console.take_update()]


def _trace(updates: list[Update], ending: str) -> Iterator[str]:
    """The lines that `nzc run --trace` writes. With an ending, the last update is the one that it cut short."""
    shown = Update(bytes(SIDE * SIDE), ())
    for update in updates:
        last_line = ending if ending and update is updates[-1] else "frame"
        yield from (f"play {note}" for note in update.sounds)
        for y in range(0 if last_line.startswith("error") else SIDE):
            if update.row(y) != shown.row(y):
                yield f"row {y} {update.row(y).hex()[1::2]}"
        yield last_line
        shown = update


def _ending_of(cause: BaseException | None) -> str:
    if isinstance(cause, _Stop):
        return "stuck" if cause.code else ""
    return "end" if cause is None or isinstance(cause, SystemExit) else f"error {type(cause).__name__}"


def _main() -> None:
    parser = argparse.ArgumentParser(prog="python3 -m click4", description="Runs a game under CPython.")
    parser.add_argument("game", type=Path)
    parser.add_argument("--keys", metavar="SCRIPT", help='keys to hold, and for how many updates: "right:30 up+left"')
    parser.add_argument("--screenshot", metavar="FILE", type=Path, help="write the last screen as a PNG")
    parser.add_argument("--trace", metavar="FILE", type=Path, help="write what each update draws and plays")
    options = parser.parse_args()
    if not options.game.is_file():
        parser.error(f"there is no file {options.game}")
    if any(path and path.exists() and path.samefile(options.game) for path in (options.screenshot, options.trace)):
        parser.error(f"the output would replace {options.game}")
    if not (options.keys or options.screenshot or options.trace):
        return _execute(options.game, None)
    try:
        host = _Script(options.keys or _IDLE_SCRIPT)
    except ValueError as error:
        parser.error(f"in --keys, {error}")
    cause = None
    try:
        _execute(options.game, host)
    except BaseException as error:
        cause = error
        raise
    finally:
        ending = _ending_of(cause)
        updates = host.updates + ([_console.take_update()] if ending else [])
        if options.screenshot:
            options.screenshot.write_bytes(_write_png(updates[-1]))
        if options.trace:
            options.trace.write_text("".join(line + "\n" for line in _trace(updates, ending)))


if __name__ == "__main__":
    sys.modules["click4"] = sys.modules[__name__]  # The game must import this very console.
    _main()
