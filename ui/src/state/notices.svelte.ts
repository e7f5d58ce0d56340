import { t } from "../i18n/index.svelte";
import type { Failure } from "../lib/bindings";
import { navigation } from "./navigation.svelte";

export interface Notice {
  text: string;
  detail?: string;
  /** The detail is for experts, and is shown only on request. */
  folded?: boolean;
  failed?: boolean;
  action?: { label: string; run: () => unknown };
}

/** Long enough to reach Undo by keyboard. Failures stay until they are closed. */
const SHOWN_MS = 12_000;
const MOST_SHOWN = 3;

/** Commands reject with a `Failure`; Tauri itself rejects with a string. */
export function asFailure(error: unknown): Failure {
  return error instanceof Object && "code" in error ? (error as Failure) : { code: "other", message: String(error) };
}

class Notices {
  shown = $state.raw<Notice[]>([]);

  show(notice: Notice) {
    // Plain news gives way to the next; failures and offers such as Undo do not.
    const others = this.shown.filter(({ text, failed, action }) => text !== notice.text && (failed || action));
    this.shown = [...others, notice].slice(-MOST_SHOWN);
    if (!notice.failed) setTimeout(() => this.close(notice), SHOWN_MS);
  }

  close(notice: Notice) {
    this.shown = this.shown.filter((other) => other !== notice);
  }

  /** A new attempt makes old failures stale. */
  closeFailures() {
    this.shown = this.shown.filter(({ failed }) => !failed);
  }

  deleted(name: string, undo: () => Promise<unknown>) {
    this.show({ text: t.common.deleted(name), action: { label: t.common.undo, run: () => attempt(undo) } });
  }

  fail(error: unknown) {
    const { code, message } = asFailure(error);
    if (code === "cancelled") return;
    // The sentence of a missing download names a terminal command, which is no help here.
    const needsDownload = code === "modelNeeded" || code === "dictionaryNeeded";
    const fixedInSettings = needsDownload || code === "speaker" || code === "model";
    const action = { label: t.failures.settings, run: () => (navigation.screen = "settings") };
    this.show({
      text: t.failures[code],
      detail: needsDownload ? undefined : message,
      folded: code === "speaker" || code === "download",
      failed: true,
      action: fixedInSettings ? action : undefined,
    });
  }
}

export const notices = new Notices();

/** Runs something that the user asked for, and tells them if it fails. */
export async function attempt(work: () => Promise<unknown>): Promise<void> {
  try {
    await work();
  } catch (error) {
    notices.fail(error);
  }
}
