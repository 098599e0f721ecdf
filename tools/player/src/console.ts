// The console, tick for tick, as runtime/click4/console.cpp has it. Like the real one, it has no host port.

export const side = 64;
export const ticksPerSecond = 122880;

const cartridgeSize = side * side;
/** Coordinates go up to 255 and are not masked, and `DRAW` reads up to 15 cells beyond them. */
const memorySize = (255 + 15) * (side + 1) + 1;

enum Opcode { Nop, Set, Copy, Inc, Dec, Nand, Crsz, Jmp, Rjmp, Load, Save, Input, Draw, Qsnd }
/** Of each instruction, in nibbles and so in ticks. */
const lengths = [1, 3, 3, 2, 2, 4, 2, 5, 2, 1, 1, 2, 1, 2, 1, 1];

function cellAt(xHigh: number, xLow: number, yHigh: number, yLow: number): number {
  return (16 * yHigh + yLow) * side + 16 * xHigh + xLow;
}

export class Console {
  readonly screen = new Uint8Array(memorySize);
  keys = 0;
  ticks = 0;
  private readonly memory = new Uint8Array(memorySize);
  private readonly registers = new Uint8Array(16);
  private pc = 0;

  constructor(cartridge: ArrayLike<number>, private readonly queueSound: (note: number) => void) {
    this.memory.set(cartridge);
  }

  /** Runs the instructions that end by that tick. */
  runUntil(lastTick: number): void {
    while (this.ticks + lengths[this.memory[this.pc]] <= lastTick) this.step();
  }

  private step(): void {
    const { memory, registers: r, pc } = this;
    // An operand is read from just after a counter that wraps, so the first beyond the end comes from cell 4096.
    const operand = (index: number) => memory[((pc + index) % cartridgeSize) + 1];
    const opcode: Opcode = memory[pc];
    let next = pc + lengths[opcode];
    this.ticks += lengths[opcode];
    switch (opcode) {
      case Opcode.Set: r[operand(0)] = operand(1); break;
      case Opcode.Copy: r[operand(0)] = r[operand(1)]; break;
      case Opcode.Inc: r[operand(0)] = (r[operand(0)] + 1) & 15; break;
      case Opcode.Dec: r[operand(0)] = (r[operand(0)] - 1) & 15; break;
      case Opcode.Nand: r[operand(0)] = ~(r[operand(1)] & r[operand(2)]) & 15; break;
      case Opcode.Crsz: next += r[operand(0)] ? 0 : 2; break;
      case Opcode.Jmp: next = cellAt(operand(0), operand(1), operand(2), operand(3)); break;
      case Opcode.Rjmp: next += operand(0) + 1; break;
      case Opcode.Load: r[0] = memory[cellAt(r[1], r[2], r[3], r[4])]; break;
      case Opcode.Save: memory[cellAt(r[1], r[2], r[3], r[4])] = r[0]; break;
      case Opcode.Input: r[operand(0)] = this.keys; break;
      case Opcode.Draw: this.draw(); break;
      case Opcode.Qsnd: this.queueSound(r[operand(0)]); break;
    }
    this.pc = next % cartridgeSize;
  }

  private draw(): void {
    const r = this.registers;
    const from = cellAt(r[0], r[1], r[2], r[3]), to = cellAt(r[6], r[7], r[8], r[9]);
    for (let row = 0; row <= r[5]; ++row)
      for (let column = 0; column <= r[4]; ++column)
        this.screen[to + row * side + column] = this.memory[from + row * side + column];
  }
}
