import { readdirSync, readFileSync } from "node:fs";
import { Key } from "selenium-webdriver";
import { expect, test } from "vitest";
import { App, MARKUP } from "./support/app";

const LINES = [
  "The ferry leaves at dawn.",
  "Bring a warm coat and some bread.",
  "We will reach the island before noon.",
  "Nobody has lived there for many years.",
];

/** No two rows are alike, since equal lines would share one take. */
function table(rows: number) {
  const row = (index: number) =>
    `line-${index + 1},${index % 2 ? "bass" : "alto"},${index < LINES.length ? "" : `Day ${index}. `}${LINES[index % LINES.length]}`;
  return ["id,voice,text", ...Array.from({ length: rows }, (_, index) => row(index))].join("\n");
}

async function openScript(app: App, content: string) {
  await app.go("Projects");
  await app.choose("Open a script", app.write("The island.csv", content));
  await app.find(`[role="grid"]`);
}

async function exportTo(app: App, name: string, track = false) {
  await app.press("Export");
  if (track) for (const label of ["One track", "Subtitles"]) await (await app.field(label)).click();
  if (track) await app.inspect("project-export");
  await app.choose("Choose a folder…", app.desktop.path(name));
  await expect.poll(() => app.texts("dialog")).toEqual([]);
  return (file: string) => readFileSync(app.desktop.path(name, file));
}

const doneCount = async (app: App) => Number(await (await app.find("main progress")).getAttribute("value"));

test("a project is spoken and exported, and redoing or editing a line changes only that line", async () => {
  const app = await App.start();
  await app.go("Projects");
  await app.inspect("projects-empty");
  await openScript(app, table(4));
  await app.press("Speak all");
  await app.sees("4 of 4 lines");
  await app.inspect("project-done");
  const before = await exportTo(app, "before", true);
  expect(readdirSync(app.desktop.path("before"))).toEqual(
    expect.arrayContaining(["line-4.wav", "The island.wav", "The island.srt"]),
  );

  await app.press("Redo: line-2");
  await app.find(`[aria-label="Pause: line-2"]`);
  await (await app.find(`[role="grid"]`)).sendKeys(Key.END, Key.ENTER);
  await app.type("Text", "Somebody lives there now.");
  await app.inspect("project-line");
  await app.press("Save");
  await app.sees("3 of 4 lines");
  await app.press("Resume");
  await app.sees("4 of 4 lines");
  const after = await exportTo(app, "after");
  const unchanged = [1, 2, 3, 4].map((line) => after(`line-${line}.wav`).equals(before(`line-${line}.wav`)));
  expect(unchanged).toEqual([true, false, true, false]);

  await app.press("All projects");
  await app.sees("4 lines");
  await app.inspect("projects-list");
});

test("a running project gives way to Speak, pauses, and comes back after a crash", async () => {
  const app = await App.start();
  await openScript(app, table(300));
  await app.press("Speak all");
  await expect.poll(() => doneCount(app)).toBeGreaterThan(0);
  await app.go("Speak");
  await app.speak("Good morning.");
  await expect.poll(() => app.texts(".take")).toHaveLength(1);
  await app.go("Projects");
  await app.press("Pause");
  await app.press("Resume");
  await app.inspect("project-busy");
  const done = await doneCount(app);
  await app.kill();

  await app.launch();
  await app.sees("The island", "h1");
  const kept = await doneCount(app);
  expect(kept).toBeGreaterThanOrEqual(done);
  await app.press("Resume");
  await expect.poll(() => doneCount(app)).toBeGreaterThan(kept);
});

test("lines at fault stand out, and giving their voice a stand-in mends them", async () => {
  const app = await App.start();
  await openScript(app, `${table(3)}\nodd,Captain,"${MARKUP.replaceAll('"', '""')}"`);
  await app.sees("1 failed");
  await app.sees(MARKUP, `.failed[role="row"]`);
  await app.inspect("project-failed");
  await app.press("Project settings");
  await app.select("Captain", "bass");
  const disabledLabel = await app.find("dialog input:disabled + span");
  expect(Number(await disabledLabel.getCssValue("opacity"))).toBeLessThan(0.5);
  await app.inspect("project-settings");
  await app.press("Save");
  await expect.poll(() => app.texts(".failed")).toEqual([]);
});

test("a line that outlasts its subtitle stands out until it is shortened", async () => {
  const app = await App.start();
  await app.go("Projects");
  await app.choose("Open a script", app.write("film.ods", ""));
  await app.sees("not a script", ".notices");
  await app.choose("Open a script", app.write("film.srt", `1\n00:00:01,000 --> 00:00:02,000\n${LINES.join(" ")}`));
  await app.press("Speak all");
  await app.sees("Too long", `[role="row"]`);
  expect(await app.texts(".notice")).toEqual([]);
  await app.inspect("project-overrun");
  await app.press("Edit: 0001");
  await app.type("Text", "Go.");
  await app.press("Save");
  await app.press("Speak all");
  await app.sees("Done", `[role="row"]`);
});

test("ten thousand lines need only a screenful of rows, and pasted text makes a project too", async () => {
  const app = await App.start();
  await openScript(app, table(10_000));
  await (await app.find(`[role="grid"]`)).sendKeys(Key.END);
  await app.sees("line-10000", `[aria-selected="true"]`);
  expect((await app.texts(`[role="row"]`)).length).toBeLessThan(50);
  await app.type("Search", "line-4321");
  await expect.poll(() => app.texts(`[role="rowgroup"] > *`)).toHaveLength(1);

  await app.press("All projects");
  await app.press("Paste text");
  await app.type("Text", LINES.join("\n\n* * *\n\n"));
  await app.press("Create project");
  await app.sees("3 of 7 lines");
  // Lines with no words count as done, but nothing has begun.
  expect(await app.texts(".run")).toEqual(["Speak all"]);
  expect(await app.texts("main .button:disabled")).toEqual(["Export"]);
});
