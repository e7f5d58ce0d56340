import type { Locale } from "../lib/bindings";
import { en } from "./en";
import { zh } from "./zh";

/** The words of the current language. Whatever reads them follows a change of language. */
export const t = $state({ ...en });

export function setLocale(locale: Locale) {
  const chinese = locale === "system" ? navigator.language.startsWith("zh") : locale === "chinese";
  const words = chinese ? zh : en;
  Object.assign(t, words);
  document.documentElement.lang = words.code;
}
