import axe from "axe-core";
import type { ChildProcess } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { Builder, By, Key, until as condition, type WebDriver } from "selenium-webdriver";
import { expect, onTestFinished } from "vitest";
import { Desktop, freePort, until } from "./desktop";

const REPOSITORY = resolve(import.meta.dirname, "../../..");
/** Named by its path, the miniature stands for a real model and accepts any voice. */
export const MINIATURE = join(REPOSITORY, "models/mini");
export const CLIP = join(MINIATURE, "voices/bass.wav");
/** Text that would set a trap if it were ever treated as markup. */
export const MARKUP = `<img src=x onerror="window.trapped=1">`;

const PROGRAM =
  process.env.COSY_DESKTOP ?? resolve(REPOSITORY, process.env.CARGO_TARGET_DIR ?? "target", "debug/cosy-desktop");
const PAINT_MS = 400;
const PATIENCE_MS = 120_000;

/** The real program in its real window, driven as a user would: by the words on its controls. */
export class App {
  readonly desktop = new Desktop();
  driver!: WebDriver;
  #server?: ChildProcess;

  /** Starts the app on a new desktop that is cleared away when the test ends. */
  static async start(prepare: (app: App) => unknown = (app) => app.useModel(MINIATURE)) {
    const app = new App();
    onTestFinished(async ({ task }) => {
      const shown =
        task.result?.errors &&
        app.driver?.executeScript("return document.body.innerText.replaceAll(/\\s+/g, ' ').slice(-2000)");
      if (shown) console.error("The window showed:", await shown.catch(String));
      await app.kill();
      await app.desktop.close();
    });
    await app.desktop.startScreen();
    await app.desktop.plugSound();
    await prepare(app);
    await app.launch();
    return app;
  }

  /** Names the model, or leaves the choice to the app. It gets one thread, so that sound has a core on a small machine. */
  useModel(model: string | null) {
    this.write("cosy/settings.json", JSON.stringify({ version: 1, model, threads: 1 }));
  }

  write(name: string, content: string | Buffer) {
    const path = this.desktop.path(name);
    mkdirSync(resolve(path, ".."), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  async launch() {
    const [port, nativePort] = [await freePort(), await freePort()];
    const address = `http://127.0.0.1:${port}`;
    this.#server = this.desktop.start("tauri-driver", [`--port=${port}`, `--native-port=${nativePort}`]);
    await until(
      () =>
        fetch(`${address}/status`).then(
          ({ ok }) => ok,
          () => false,
        ),
      "tauri-driver",
    );
    const capabilities = { browserName: "wry", "tauri:options": { application: PROGRAM } };
    this.driver = await new Builder().usingServer(address).withCapabilities(capabilities).build();
    await this.driver.manage().setTimeouts({ script: PATIENCE_MS });
    await this.find("h1");
    // WebDriver cannot reach the system's file dialogs, so their one request is answered from a queue.
    await this.driver.executeScript(`
      const send = window.fetch;
      const headers = { "Tauri-Response": "ok", "Content-Type": "application/json" };
      window.chosenPaths = [];
      window.fetch = async (address, request) => String(address).includes("plugin%3Adialog")
        ? new Response(JSON.stringify(window.chosenPaths.shift() ?? null), { headers })
        : send(address, request);`);
  }

  /** Ends the app with SIGKILL. */
  async kill() {
    await this.desktop.end(this.#server, "SIGKILL");
  }

  find(selector: string | By) {
    const locator = typeof selector === "string" ? By.css(selector) : selector;
    return this.driver.wait(condition.elementLocated(locator), PATIENCE_MS, undefined, 50);
  }

  /** The text of everything that matches. */
  texts(selector: string): Promise<string[]> {
    return this.driver.executeScript(
      "return [...document.querySelectorAll(arguments[0])].map((node) => node.textContent.trim())",
      selector,
    );
  }

  async sees(words: string, within = "body") {
    await expect.poll(async () => (await this.texts(within)).join("\n")).toContain(words);
  }

  /** From now on, notes each text that `selector` shows, however briefly. The returned function gives them in order. */
  async watch(selector: string) {
    await this.driver.executeScript(
      `const seen = (window.seen = []);
       new MutationObserver(() => {
         const text = document.querySelector(arguments[0])?.textContent.trim();
         if (text && text !== seen.at(-1)) seen.push(text);
       }).observe(document.body, { subtree: true, childList: true, characterData: true });`,
      selector,
    );
    return () => this.driver.executeScript<string[]>("return window.seen");
  }

  /** Presses the button with these words, once it can be pressed. */
  async press(words: string, within = "main") {
    const find = `
      const scope = document.querySelector("dialog[open]") ?? document.querySelector(arguments[1]);
      return [...(scope?.querySelectorAll("button:enabled, summary") ?? [])]
        .find((button) => (button.getAttribute("aria-label") ?? button.textContent.trim()) === arguments[0]);`;
    const button = await this.driver.wait<{ click(): Promise<void> }>(
      () => this.driver.executeScript(find, words, within),
      PATIENCE_MS,
      `no button "${words}"`,
      50,
    );
    await button.click();
  }

  go(screen: string) {
    return this.press(screen, "nav");
  }

  /** Presses a button that opens a file dialog, and chooses `path` there. */
  async choose(words: string, path: string) {
    await this.driver.executeScript("window.chosenPaths.push(arguments[0])", path);
    await this.press(words);
  }

  field(label: string) {
    const control = "*[self::input or self::textarea or self::select]";
    return this.find(
      By.xpath(`//${control}[@aria-label="${label}"] | //label[span[normalize-space(text())="${label}"]]/${control}`),
    );
  }

  async value(label: string) {
    return (await this.field(label)).getAttribute("value");
  }

  async type(label: string, text: string) {
    const field = await this.field(label);
    await field.sendKeys(Key.chord(Key.CONTROL, "a"), Key.BACK_SPACE);
    await this.driver.executeScript("document.execCommand('insertText', false, arguments[0])", text);
  }

  async select(label: string, value: string) {
    const choose =
      "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('change', { bubbles: true }))";
    const field = await this.field(label);
    await expect.poll(() => field.findElements(By.css(`option[value="${value}"]`))).toHaveLength(1);
    await this.driver.executeScript(choose, field, value);
  }

  async speak(text: string) {
    await this.type("Text to speak", text);
    await this.press("Speak");
  }

  /** Waits until there are this many takes and nothing is playing. */
  async finishes(takes: number) {
    await expect.poll(() => this.texts(".take")).toHaveLength(takes);
    await this.find(`.transport [aria-label="Play"]`);
  }

  /**
   * Checks what is on screen, in both themes, for faults of accessibility and for markup that came alive.
   * With `COSY_SCREENSHOTS` set to a folder, also saves pictures at the smallest and a large size.
   */
  async inspect(name: string) {
    const folder = process.env.COSY_SCREENSHOTS;
    await this.driver.executeScript(`if (!window.axe) { ${axe.source} }`);
    for (const theme of ["dark", "light"]) {
      if (folder) await this.#photograph(folder, name, theme);
      const faults = await this.driver.executeScript(
        `document.documentElement.dataset.theme = arguments[0];
         return axe.run({ runOnly: ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"], preload: false })
           .then(({ violations }) => violations.flatMap(({ id, nodes }) => nodes.map(({ html }) => id + ": " + html)));`,
        theme,
      );
      expect.soft(faults, `${name}, ${theme}`).toEqual([]);
    }
    expect(await this.driver.executeScript("return document.images.length + (window.trapped ?? 0)")).toBe(0);
  }

  async #photograph(folder: string, name: string, theme: string) {
    // The menu bar follows the window's theme, not the page's.
    await this.driver.executeScript(
      `document.documentElement.dataset.theme = arguments[0];
       return __TAURI_INTERNALS__.invoke("plugin:window|set_theme", { label: "main", value: arguments[0] });`,
      theme,
    );
    mkdirSync(folder, { recursive: true });
    for (const [width, height] of [
      [900, 600],
      [1440, 900],
    ] as const) {
      await this.desktop.run("xdotool", [
        "search",
        "--name",
        "^Cosy$",
        "windowmove",
        "0",
        "0",
        "windowsize",
        `${width}`,
        `${height}`,
      ]);
      await until(async () => (await this.driver.executeScript("return innerWidth")) === width, "the new size");
      await sleep(PAINT_MS);
      const picture = join(folder, `${name}-${theme}-${width}.png`);
      await this.desktop.run("import", [
        "-silent",
        "-window",
        "root",
        "-crop",
        `${width}x${height}+0+0`,
        "+repage",
        "-quality",
        "10",
        picture,
      ]);
    }
  }
}
