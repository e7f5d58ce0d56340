import { Channel } from "@tauri-apps/api/core";
import { commands, type LineView, type ProjectProgress, type ProjectSummary, type ProjectView } from "../lib/bindings";
import { models } from "./models.svelte";
import { navigation } from "./navigation.svelte";
import { attempt, notices } from "./notices.svelte";
import { player } from "./player.svelte";
import { preferences } from "./preferences.svelte";

export const sourceOf = (project: ProjectView, line: LineView) => `line:${project.id}:${line.id}`;

class Projects {
  all = $state.raw<ProjectSummary[]>([]);
  /** Replaced, never changed in place: ten thousand reactive proxies would make the table crawl. */
  current = $state.raw<ProjectView | null>(null);
  /** The project that is being spoken. It carries on while the user is elsewhere. */
  running = $state<{ id: string; secondsLeft: number | null } | null>(null);
  opening = $state(false);
  exporting = $state(false);
  #run: Promise<void> = Promise.resolve();

  async refresh() {
    this.all = await commands.projects();
  }

  show(project: ProjectView | null) {
    this.current = project;
    preferences.value.openProject = project?.id ?? null;
  }

  async open(load: () => Promise<ProjectView>) {
    navigation.screen = "projects";
    notices.closeFailures();
    this.opening = true;
    await attempt(async () => this.show(await load()));
    this.opening = false;
  }

  /** Catches up with what has changed beneath the open project: its takes, the model, a voice or the dictionary. */
  async reload() {
    const id = this.current?.id;
    if (!id) return;
    await attempt(async () => {
      const project = await commands.openProject(id);
      if (this.current?.id === id) this.current = project;
    });
  }

  async import(path: string | null) {
    if (path) await this.open(() => commands.importProject(path));
  }

  /** Speaks what is missing, or only the given line. One project runs at a time. */
  async run(id: string, only: string | null = null) {
    await this.pause();
    this.running = { id, secondsLeft: null };
    this.#run = attempt(() =>
      commands.runProject(id, only, new Channel((progress) => this.#advance(id, progress))),
    ).then(async () => {
      await this.reload();
      this.running = null;
      void attempt(() => models.noteFallbacks());
    });
    await this.#run;
  }

  async pause() {
    if (this.running) await attempt(commands.pauseProject);
    await this.#run;
  }

  async play(project: ProjectView, line: LineView) {
    if (line.state.kind === "done")
      await player.toggle(sourceOf(project, line), () => commands.playLine(project.id, line.id));
  }

  /** Speaks one line with a new seed and plays it. A run that is under way takes the line along instead. */
  async redo(project: ProjectView, line: LineView) {
    await attempt(async () => {
      if (player.source === sourceOf(project, line)) await player.stop();
      this.show(await commands.redoLine(project.id, line.id));
      if (this.running?.id === project.id) return;
      await this.run(project.id, line.id);
      const redone = this.current?.id === project.id && this.current.lines.find(({ id }) => id === line.id);
      if (redone) await this.play(project, redone);
    });
  }

  async remove({ id, title }: ProjectSummary) {
    await attempt(async () => {
      if (this.running?.id === id) await this.pause();
      await commands.removeProject(id);
      await this.refresh();
      notices.deleted(title, () => commands.restoreProject(id).then(() => this.refresh()));
    });
  }

  async removeLine(id: string, line: string) {
    this.show(await commands.removeLine(id, line));
    notices.deleted(line, async () => this.show(await commands.restoreLine(id, line)));
  }

  #advance(id: string, progress: ProjectProgress) {
    if (progress.kind === "timeLeft") {
      if (this.running) this.running.secondsLeft = progress.seconds;
    } else if (this.current?.id === id) {
      const lines = this.current.lines.map((line) =>
        line.id === progress.id ? { ...line, state: progress.state } : line,
      );
      this.current = { ...this.current, lines };
    }
  }
}

export const projects = new Projects();
