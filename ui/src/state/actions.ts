import { commands, type MenuAction } from "../lib/bindings";
import { ask, kindOf } from "../lib/files";
import { models } from "./models.svelte";
import { navigation } from "./navigation.svelte";
import { attempt } from "./notices.svelte";
import { preferences } from "./preferences.svelte";
import { projects } from "./projects.svelte";
import { speech } from "./speech.svelte";
import { voices } from "./voices.svelte";

/** Fills every screen, and returns to the project that was open when the app last ended. */
export function start() {
  void models.refresh();
  void attempt(() => voices.refresh());
  void attempt(() => speech.refresh());
  const id = preferences.value.openProject;
  preferences.value.openProject = null;
  if (id) void projects.open(() => commands.openProject(id));
}

const dialogIsOpen = () => document.querySelector("dialog[open]") !== null;

/** Does what a menu item or its shortcut asks. */
export async function perform(action: MenuAction) {
  if (dialogIsOpen()) return;
  preferences.value.welcomed = true;
  if (typeof action === "object") navigation.screen = action.show;
  else if (action === "speak") await speech.speak();
  else if (action === "stop") await speech.stop();
  else if (action === "addVoice") voices.add();
  else if (action === "openScript") await projects.import(await ask.script());
  else if (navigation.screen === "projects") projects.exporting = projects.current !== null;
  else await speech.export();
}

export async function openDropped(path: string) {
  const kind = kindOf(path);
  if (dialogIsOpen() && !(voices.adding && kind === "recording")) return;
  preferences.value.welcomed = true;
  if (kind === "recording") voices.add(path);
  else if (kind === "voice") await voices.import(path);
  else await projects.import(path);
}
