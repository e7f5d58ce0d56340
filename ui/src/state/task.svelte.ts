import type { Failure } from "../lib/bindings";
import { asFailure } from "./notices.svelte";

/** The work of a dialog, which shows a failure in place and so keeps what was typed. */
export class Task {
  busy = $state(false);
  failure = $state.raw<Failure | null>(null);

  async run(work: () => Promise<unknown>) {
    this.busy = true;
    this.failure = null;
    try {
      await work();
    } catch (error) {
      this.failure = asFailure(error);
    } finally {
      this.busy = false;
    }
  }
}
