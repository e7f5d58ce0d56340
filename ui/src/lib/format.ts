/** A position or length as a player shows it: 0:07, 12:30 or 1:02:03. */
export function clock(seconds: number): string {
  const whole = Math.floor(seconds);
  const pad = (n: number) => String(n).padStart(2, "0");
  const minutes = Math.floor(whole / 60);
  const head = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${pad(minutes % 60)}`;
  return `${head}:${pad(whole % 60)}`;
}

/** A length, in tenths of a second while that still matters. */
export function length(seconds: number): string {
  return seconds < 60 ? `${seconds.toFixed(1)} s` : clock(seconds);
}

export function size(bytes: number): string {
  return bytes < 999.5e6 ? `${Math.round(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

export function moment(unixSeconds: number, locale: string): string {
  return new Date(unixSeconds * 1000).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}

export function fileName(path: string): string {
  return path.split(/[\\/]/).at(-1) ?? path;
}

/** The first words of a text, as a name that every file system accepts. */
export function suggestName(text: string): string {
  const words = text.replace(/\[[^\]]*\]|<[^>]*>/g, " ").match(/[\p{L}\p{N}]+/gu) ?? ["speech"];
  return [...words.slice(0, 6).join(" ")].slice(0, 40).join("").trim();
}
