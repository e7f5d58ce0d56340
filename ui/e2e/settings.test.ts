import { once } from "node:events";
import { cpSync, truncateSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { App, MINIATURE } from "./support/app";

const TEXT = "We kept a small boat by the river and took it out in the summer.";

test("the dictionary changes what is spoken, and the app speaks Chinese", async () => {
  const app = await App.start();
  await app.go("Settings");
  await app.sees("Now using");
  await app.press("Check this computer");
  await app.sees("ONNX Runtime", "pre");
  await app.inspect("settings");
  await app.type("Word", "Nginx");
  await app.type("Say it as", "engine ex");
  await app.press("Save");
  await app.find(`[aria-label="Delete: Nginx"]`);
  await app.select("Language", "chinese");
  await app.sees("发音词典");
  await app.inspect("settings-chinese");
  await app.go("朗读");
  await app.type("要朗读的文本", "We run Nginx here.");
  await app.press("实际读法");
  await app.sees("engine ex", ".preview");
  await app.inspect("speak-chinese");
});

test("a download shows progress, pauses, and resumes where it stopped", async () => {
  const ranges: (string | undefined)[] = [];
  const hub = createServer((request, response) => {
    ranges.push(request.headers.range);
    if (ranges.length > 1) return response.writeHead(403).end();
    const trickle = setInterval(() => response.write(Buffer.alloc(10_000)), 100);
    response.on("close", () => clearInterval(trickle)).write(Buffer.alloc(5_000_000));
  }).listen(0, "127.0.0.1");
  await once(hub, "listening");
  onTestFinished(() => void hub.close());

  const app = await App.start(
    ({ desktop }) => (desktop.env.HF_ENDPOINT = `http://127.0.0.1:${(hub.address() as AddressInfo).port}`),
  );
  await app.press("Download 2.0 GB: CosyVoice3");
  await expect.poll(async () => Number(await (await app.find("progress")).getAttribute("value"))).toBeGreaterThan(3e6);
  await app.inspect("welcome-busy");
  await app.press("Pause: CosyVoice3");
  await app.press("Resume: CosyVoice3");
  await app.sees("The download stopped", ".notices");
  expect(ranges[1]).toMatch(/^bytes=[1-9]\d{6,}-/);
  await app.inspect("welcome-failed");
});

test("without sound devices, the app says so and still makes the take", async () => {
  const app = await App.start();
  await app.speak(TEXT);
  await app.find("mark");
  await app.desktop.unplugSound();
  await app.sees("Cosy cannot play sound", ".notices");
  await app.finishes(1);

  await app.speak(TEXT);
  await app.sees("no sound output is available", ".notices");
  await app.finishes(2);
  await app.inspect("speak-failed");
  expect(await app.value("Text to speak")).toBe(TEXT);

  await app.go("Voices");
  await app.press("Add a voice");
  await app.press("I have permission");
  await app.press("Record");
  await app.sees("Cosy cannot hear a microphone", "dialog");
});

test("a corrupt model is named, loses no text, and another can be chosen", async () => {
  const app = await App.start((app) => {
    const model = app.desktop.path("broken");
    cpSync(MINIATURE, model, { recursive: true });
    truncateSync(join(model, "flow.pt"), 100_000);
    app.useModel(model);
  });
  await app.sees("flow.pt", ".notices");
  await app.type("Text to speak", TEXT);
  await app.press("Open Settings", ".notices");
  await app.inspect("settings-failed");
  await app.press("Use: Demo model");
  await app.go("Speak");
  expect(await app.value("Text to speak")).toBe(TEXT);
  await app.press("Speak");
  await app.finishes(1);
});
