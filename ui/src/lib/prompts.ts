/** Instructions in the wording that CosyVoice3 was trained on. They steer text in any language. */
export const STYLES = {
  natural: "",
  happy: "请非常开心地说一句话。",
  sad: "请非常伤心地说一句话。",
  angry: "请非常生气地说一句话。",
  soft: "Please say a sentence in a very soft voice.",
  loud: "Please say a sentence as loudly as possible.",
  slow: "请用尽可能慢地语速说一句话。",
  fast: "请用尽可能快地语速说一句话。",
  cantonese: "请用广东话表达。",
  sichuan: "请用四川话表达。",
  northeast: "请用东北话表达。",
  shanghai: "请用上海话表达。",
};

/** What a tag button writes before and after the selection. */
export const TAGS = {
  pause: ["", "[pause 500ms]"],
  breath: ["", "[breath]"],
  laugh: ["", "[laughter]"],
  sigh: ["", "[sigh]"],
  stress: ["<strong>", "</strong>"],
} as const;

export type Style = keyof typeof STYLES;
export type Tag = keyof typeof TAGS;

export function styleOf(instruction: string): Style | "custom" {
  return (Object.keys(STYLES) as Style[]).find((style) => STYLES[style] === instruction) ?? "custom";
}
