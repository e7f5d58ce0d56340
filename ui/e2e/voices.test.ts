import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { App, CLIP, MARKUP } from "./support/app";

test("a voice is added from a WAV, speaks, and is renamed, exported, deleted and restored", async () => {
  const app = await App.start();
  await app.go("Voices");
  await app.inspect("voices-empty");
  await app.press("Add a voice");
  await app.inspect("voices-consent");
  await app.press("I have permission");
  await app.choose("Choose a file…", app.write("notes.wav", "not audio"));
  await app.sees("is not audio", "dialog");
  await app.inspect("voices-failed");
  await app.choose("Choose a file…", CLIP);

  const end = Number(await app.value("End of the clip"));
  await (await app.field("End of the clip")).sendKeys(Key.PAGE_DOWN);
  await expect.poll(async () => Number(await app.value("End of the clip"))).toBeLessThan(end);
  await app.type("Name", "Sam");
  await app.type("What the clip says", "We kept a small boat by the river and took it out.");
  await app.inspect("voices-trim");
  await app.press("Save voice");
  await app.sees("Added “Sam”");

  await app.press("Speak: Sam");
  await app.speak("Good morning to you.");
  await app.finishes(1);
  await app.sees("Sam", ".take");

  await app.go("Voices");
  await app.press("Edit: Sam");
  await app.type("Name", MARKUP);
  await app.press("Save");
  await app.sees(MARKUP, ".voice h3");
  await app.choose(`Export: ${MARKUP}`, app.desktop.path("sam.cosyvoice"));
  await app.sees("Exported sam.cosyvoice");
  await app.press(`Delete: ${MARKUP}`);
  await expect.poll(() => app.texts(".voice h3")).toEqual(["alto", "bass"]);
  await app.press("Undo", ".notices");
  await app.sees(MARKUP, ".voice h3");
  await app.inspect("voices-list");

  await app.press(`Delete: ${MARKUP}`);
  await expect.poll(() => app.texts(".voice")).toHaveLength(2);
  await app.choose("Import", app.desktop.path("sam.cosyvoice"));
  await expect.poll(() => app.texts(".voice")).toHaveLength(3);
  await app.press("Add a voice");
  await app.sees("Use a recording", "dialog");
});

test("a voice is recorded from the microphone, and a recording is converted to it", async () => {
  const app = await App.start();
  await app.go("Voices");
  await app.press("Add a voice");
  await app.press("I have permission");
  await app.press("Record");
  await app.sees("Read this aloud");
  await app.inspect("voices-recording");
  const speaking = app.desktop.sayAloud(CLIP);
  await expect
    .poll(async () => Number(await (await app.find("dialog progress")).getAttribute("value")))
    .toBeGreaterThan(0.3);
  await speaking;
  await app.press("Done");
  await app.type("Name", "Me");
  await app.type("What the clip says", "");
  await app.press("Save voice");
  await app.sees("Added “Me”");

  await app.press("Convert a recording");
  await app.choose("Choose a recording…", CLIP);
  await app.finishes(1);
  await app.sees("Me", ".take");
  await app.sees("converted", ".take");
});
