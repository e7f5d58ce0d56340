import { spawn, spawnSync, type ChildProcess, type SpawnOptions } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, type AddressInfo } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

export const SOUND_RATE = 48_000;

export async function until(ready: () => boolean | Promise<boolean>, what: string) {
  for (let tries = 0; !(await ready()); tries++) {
    if (tries > 600) throw new Error(`gave up waiting for ${what}`);
    await sleep(50);
  }
}

export async function freePort(): Promise<number> {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  await once(server.close(), "close");
  return port;
}

const isRunning = (child: ChildProcess) => child.exitCode === null && child.signalCode === null;

/** A private screen, sound server and home folder, so that a test touches nothing of the computer's own. */
export class Desktop {
  readonly folder = mkdtempSync(join(tmpdir(), "cosy-e2e-"));
  readonly env: NodeJS.ProcessEnv = {
    PATH: process.env.PATH,
    LANG: "C.UTF-8",
    HOME: this.folder,
    XDG_RUNTIME_DIR: this.folder,
    COSY_HOME: this.path("cosy"),
    PULSE_SERVER: `unix:${this.path("pulse.socket")}`,
    ALSA_CONFIG_PATH: this.path("alsa.conf"),
    DBUS_SESSION_BUS_ADDRESS: "disabled:",
    NO_AT_BRIDGE: "1",
    WEBKIT_DISABLE_COMPOSITING_MODE: "1",
  };
  #children: ChildProcess[] = [];
  #sound?: ChildProcess;

  path(...parts: string[]) {
    return join(this.folder, ...parts);
  }

  /** Starts a program in a process group of its own, which ends with the desktop. */
  start(program: string, args: string[], stdio: SpawnOptions["stdio"] = "ignore") {
    const child = spawn(program, args, { env: this.env, stdio, detached: true });
    this.#children.push(child);
    return child;
  }

  async run(program: string, args: string[]) {
    const [status] = await once(this.start(program, args), "exit");
    if (status !== 0) throw new Error(`${program} failed with status ${status}`);
  }

  async end(child: ChildProcess | undefined, signal: NodeJS.Signals = "SIGTERM") {
    if (!child?.pid || !isRunning(child)) return;
    process.kill(-child.pid, signal);
    await once(child, "exit");
  }

  async startScreen() {
    const screen = this.start(
      "Xvfb",
      ["-displayfd", "1", "-screen", "0", "1600x1000x24", "-noreset"],
      ["ignore", "pipe", "ignore"],
    );
    const [number] = await once(screen.stdout ?? screen, "data");
    this.env.DISPLAY = `:${String(number).trim()}`;
    writeFileSync(this.path("alsa.conf"), "pcm.default { type pulse }\nctl.default { type pulse }\n");
  }

  /** Connects speakers and a microphone: two null sinks, the second heard through its monitor. */
  async plugSound() {
    const sink = (name: string) =>
      `load-module module-null-sink sink_name=${name} rate=${SOUND_RATE} channels=1 norewinds=1`;
    const script = [
      `load-module module-native-protocol-unix socket=${this.path("pulse.socket")} auth-anonymous=1`,
      sink("speakers"),
      sink("room"),
      "set-default-sink speakers",
      "set-default-source room.monitor",
    ];
    writeFileSync(this.path("pulse.pa"), script.join("\n"));
    rmSync(this.path("pulse.socket"), { force: true });
    this.#sound = this.start("pulseaudio", ["-nF", this.path("pulse.pa"), "--exit-idle-time=-1", "--use-pid-file=no"]);
    await until(() => existsSync(this.path("pulse.socket")), "PulseAudio");
  }

  async unplugSound() {
    await this.end(this.#sound);
  }

  /** Plays a WAV file into the microphone. */
  async sayAloud(file: string) {
    await this.run("paplay", ["--device=room", file]);
  }

  /** Puts this desktop ahead of other work, which would cause gaps in real-time sound. Without the right, it does nothing. */
  #takePriority() {
    for (const { pid } of this.#children.filter(isRunning)) {
      // Linux may weigh whole sessions before the threads in each.
      spawnSync("sh", ["-c", `echo -20 > /proc/${pid}/autogroup; renice -20 -g ${pid}`]);
    }
  }

  /** What the speakers play while `during` runs. */
  async listen(during: () => Promise<unknown>): Promise<Int16Array> {
    const format = ["--format=s16le", `--rate=${SOUND_RATE}`, "--channels=1", "--latency-msec=100"];
    const recorder = this.start("parec", ["--device=speakers.monitor", ...format], ["ignore", "pipe", "ignore"]);
    const chunks: Buffer[] = [];
    recorder.stdout?.on("data", (chunk: Buffer) => chunks.push(chunk));
    this.#takePriority();
    await until(() => chunks.length > 0, "the recorder");
    await during();
    const heard = chunks.length;
    await until(() => chunks.length > heard + 8, "the last of the sound");
    await this.end(recorder);
    const bytes = new Uint8Array(Buffer.concat(chunks));
    return new Int16Array(bytes.buffer, 0, bytes.length >> 1);
  }

  async close() {
    for (const child of this.#children.reverse()) await this.end(child);
    rmSync(this.folder, { recursive: true, force: true, maxRetries: 5 });
  }
}
