import { readdirSync, readFileSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { App, MARKUP } from "./support/app";
import { difference, readWav } from "./support/sound";

const TWO_SENTENCES =
  "The morning train left the station before the rain began to fall.\n\nWe kept a small boat by the river all summer.";

test("the first launch plays the demo, and what is heard is what is exported", async () => {
  const app = await App.start((app) => app.useModel(null));
  await app.sees("Welcome to Cosy");
  await app.inspect("welcome");
  await app.press("Play the demo");
  await app.finishes(1);
  await app.sees("Demo model", ".badge");

  const marked = await app.watch("mark");
  const heard = await app.desktop.listen(async () => {
    await app.speak(TWO_SENTENCES);
    await app.finishes(2);
  });
  expect(await marked()).toEqual(TWO_SENTENCES.split("\n\n"));
  const path = app.desktop.path("speech.wav");
  await app.choose("Export", path);
  await app.sees("Exported speech.wav");
  const exported = readWav(path);
  expect(exported.length).toBeGreaterThan(4 * 24_000);
  expect(difference(heard, exported)).toBeLessThan(0.01);
  expect(readFileSync(path, "latin1")).toMatch(/synthetic/i);

  await app.speak("你好，很高兴认识你。");
  await app.sees("Download CosyVoice3 for this", ".notices");
});

test("Stop ends the sound and keeps nothing, and the text outlives a crash", async () => {
  const app = await App.start();
  await app.type("Text to speak", "");
  await app.inspect("speak-empty");
  const long = `${TWO_SENTENCES}\n\n`.repeat(60);
  await app.speak(long);
  await app.find(`.transport[aria-busy="true"] .time`);
  await expect.poll(() => app.texts(".time")).not.toEqual(["0:00 / 0:00"]);
  await app.inspect("speak-busy");
  await app.press("Stop");
  await expect.poll(() => readdirSync(app.desktop.path("cosy/takes"))).toEqual([]);
  expect((await app.desktop.listen(async () => {})).every((sample) => sample === 0)).toBe(true);
  expect(await app.texts(".take, .notice")).toEqual([]);

  await app.kill();
  await app.launch();
  expect(await app.value("Text to speak")).toBe(long);
});

test("a take comes back with its seed and sounds the same", async () => {
  const app = await App.start();
  await app.type("Text to speak", "It costs $5.");
  await app.select("Voice", "bass");
  await app.select("Style", "slow");
  await app.press("As spoken");
  await app.sees("five dollars", ".preview");
  await (await app.field("Text to speak")).sendKeys(Key.chord(Key.CONTROL, Key.ENTER));
  await app.finishes(1);
  await app.sees("bass · Slow", ".take");
  await app.choose("Export", app.desktop.path("first.wav"));

  await app.select("Voice", "alto");
  await app.select("Style", "natural");
  await app.speak(`Look at ${MARKUP}`);
  await app.finishes(2);
  await app.sees(MARKUP, ".take");
  await app.press("Bring back its text and settings: It costs $5.");
  await app.sees("is fixed");
  await app.press("More options");
  await app.inspect("speak-takes");
  await app.press("Speak");
  await app.finishes(3);
  await app.choose("Export", app.desktop.path("again.wav"));
  await app.sees("Exported again.wav");
  expect(readWav(app.desktop.path("again.wav"))).toEqual(readWav(app.desktop.path("first.wav")));

  await app.press("Pause", ".tags");
  expect(await app.value("Text to speak")).toContain("[pause 500ms]");
});
