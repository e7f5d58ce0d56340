<script lang="ts">
  import AudioLines from "@lucide/svelte/icons/audio-lines";
  import Eye from "@lucide/svelte/icons/eye";
  import Square from "@lucide/svelte/icons/square";
  import { t } from "../../i18n/index.svelte";
  import { TAGS, type Tag } from "../../lib/prompts";
  import { player } from "../../state/player.svelte";
  import { preferences } from "../../state/preferences.svelte";
  import { speech } from "../../state/speech.svelte";
  import Preview from "./Preview.svelte";

  const draft = $derived(preferences.value.draft);
  const sentence = $derived(speech.shown?.text === draft.text ? speech.sentence : undefined);
  const busy = $derived(speech.growing !== null || player.isPlaying(speech.source));
  let previewing = $state(false);
  let area: HTMLTextAreaElement;

  function insert(tag: Tag) {
    const [before, after] = TAGS[tag];
    const { selectionStart: start, selectionEnd: end } = area;
    area.focus();
    // Unlike setting the value, this keeps the editor's undo history.
    document.execCommand("insertText", false, before + draft.text.slice(start, end) + after);
    if (before) area.setSelectionRange(start + before.length, end + before.length);
  }

  function onkeydown(event: KeyboardEvent) {
    if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
    event.preventDefault();
    void speech.speak();
  }

  const follow = (mark: HTMLElement) => mark.scrollIntoView({ block: "nearest" });
</script>

<div class="editor card">
  <div class="scroller">
    <!-- An unseen copy of the text lies under the editor. It sets the height and carries the highlight. -->
    <div class="copy" aria-hidden="true">
      {#if sentence}{#key sentence.from}{draft.text.slice(0, sentence.from)}<mark {@attach follow}>
            {draft.text.slice(sentence.from, sentence.to)}
          </mark>{draft.text.slice(sentence.to)}{/key}{:else}{draft.text}{/if}&ZeroWidthSpace;
    </div>
    <textarea
      bind:this={area}
      bind:value={draft.text}
      aria-label={t.speak.editor}
      placeholder={t.speak.placeholder}
      {onkeydown}
      {@attach (element) => element.focus()}></textarea>
  </div>
  {#if previewing}<Preview />{/if}
  <div class="tools row">
    <div class="tags grow" role="group" aria-label={t.speak.tags}>
      {#each Object.keys(TAGS) as Tag[] as tag (tag)}
        <button class="button quiet small" title={TAGS[tag].join("")} onclick={() => insert(tag)}>{t.tags[tag]}</button>
      {/each}
    </div>
    <button
      class="button quiet small"
      title={t.speak.previewTitle}
      aria-pressed={previewing}
      onclick={() => (previewing = !previewing)}
    >
      <Eye size={15} /><span class="wide">{t.speak.preview}</span>
    </button>
    <button
      class="main button primary"
      disabled={!busy && !draft.text.trim()}
      onclick={() => (busy ? speech.stop() : speech.speak())}
    >
      {#if busy}<Square size={12} fill="currentColor" />{t.common.stop}{:else}<AudioLines size={16} />{t.speak
          .speak}{/if}
    </button>
  </div>
</div>

<style>
  .editor {
    display: flex;
    flex: 1;
    flex-direction: column;
    min-height: 0;
    overflow: hidden;
  }
  .editor:has(textarea:focus) {
    border-color: var(--line-strong);
  }
  .scroller {
    display: grid;
    flex: 1;
    grid-template-columns: minmax(0, 1fr);
    min-height: 0;
    overflow-y: auto;
  }
  .copy,
  textarea {
    grid-area: 1 / 1;
    padding: 18px 22px;
    font-size: clamp(16px, 1.3vw, 19px);
    line-height: 1.7;
    white-space: pre-wrap;
    overflow-wrap: break-word;
  }
  .copy {
    color: transparent;
  }
  textarea {
    overflow: hidden;
    border: 0;
    outline: none;
    background: none;
    caret-color: var(--accent);
  }
  mark {
    padding: 3px 0;
    border-radius: 4px;
    background: var(--mark);
    color: transparent;
  }
  .tools {
    gap: 6px;
    padding: 10px 10px 10px 13px;
    border-top: 1px solid var(--line);
  }
  .tags {
    display: flex;
  }
  .main {
    min-width: 100px;
  }
  @media (max-width: 1000px) {
    .wide {
      position: absolute;
      opacity: 0;
      pointer-events: none;
    }
  }
</style>
