import { open, save } from "@tauri-apps/plugin-dialog";
import { t } from "../i18n/index.svelte";
import { SCRIPT_EXTENSIONS, VOICE_EXTENSION } from "./bindings";

const AUDIO_EXTENSIONS = ["wav", "mp3", "m4a", "mp4", "aac", "flac", "ogg", "oga", "opus"];
const VOICE_EXTENSIONS = [VOICE_EXTENSION, "gguf"];
export const EXPORT_FORMATS = ["wav", "mp3", "flac", "opus"];

const openFile = (name: string, extensions: readonly string[]) =>
  open({ filters: [{ name, extensions: [...extensions] }] });

/** The system's file dialogs. Each gives `null` when the user cancels. */
export const ask = {
  recording: () => openFile(t.common.audio, AUDIO_EXTENSIONS),
  voiceFile: () => openFile(t.voices.files, VOICE_EXTENSIONS),
  script: () => openFile(t.projects.scripts, SCRIPT_EXTENSIONS),
  modelFile: () => openFile("GGUF", ["gguf"]),
  folder: () => open({ directory: true }),
  audioTarget: (name: string) =>
    save({
      defaultPath: `${name}.wav`,
      filters: EXPORT_FORMATS.map((format) => ({ name: format.toUpperCase(), extensions: [format] })),
    }),
  voiceTarget: (name: string) =>
    save({
      defaultPath: `${name}.${VOICE_EXTENSION}`,
      filters: [{ name: t.voices.files, extensions: [VOICE_EXTENSION] }],
    }),
};

/** What a dropped file is for. Anything else goes to the script reader, which names the formats that it takes. */
export function kindOf(path: string): "recording" | "voice" | "script" {
  const extension = path.split(".").at(-1)?.toLowerCase() ?? "";
  if (AUDIO_EXTENSIONS.includes(extension)) return "recording";
  return VOICE_EXTENSIONS.includes(extension) ? "voice" : "script";
}
