// An `nzc ide` in a folder of its own, with its own drafts.
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join, resolve } from "node:path";

const nzc = resolve(process.env.NZC ?? "../../../build/nzc");

export const sum = "def down(n):\n    if n < 2:\n        return n\n    rest = down(n - 1)\n    return n + rest\n\n\nlow = -int(input())\nprint('<b>', down(-low))\n";

export function projectFile(path) {
  return readFileSync(join("../../..", path));
}

export class Server {
  folder = mkdtempSync(join(tmpdir(), "nzc-"));

  /** `files` has the contents by name. */
  constructor(files) {
    for (const [name, contents] of Object.entries(files)) this.write(name, contents);
  }

  write(name, contents) {
    mkdirSync(dirname(join(this.folder, name)), { recursive: true });
    writeFileSync(join(this.folder, name), contents);
  }

  read(name) {
    return readFileSync(join(this.folder, name));
  }

  /** Runs the command line in the folder, and gives what it prints. */
  command(...words) {
    const { status, stdout, stderr } = spawnSync(nzc, words, { cwd: this.folder, timeout: 120_000 });
    if (status !== 0) throw new Error(String(stderr));
    return stdout;
  }

  async start(file, ...options) {
    const env = { ...process.env, XDG_STATE_HOME: join(this.folder, "state") };
    this.process = spawn(nzc, ["ide", ...(file ? [file] : []), ...options, "--no-open"], { cwd: this.folder, env, stdio: ["ignore", "pipe", "inherit"] });
    this.address = String(await once(this.process.stdout, "data")).trim();
  }

  /** As a crash would end it. */
  async kill() {
    if (this.process?.kill("SIGKILL")) await once(this.process, "exit");
  }

  async remove() {
    await this.kill();
    rmSync(this.folder, { recursive: true });
  }
}
