import { describe, expect, test } from "vitest";
import { clock, fileName, length, size, suggestName } from "./format";
import { styleOf, STYLES } from "./prompts";
import { ROW_HEIGHT, rowAfterKey, visibleRows } from "./rows";
import { bars } from "./waveform";

describe("formats", () => {
  test("times gain hours only when they need them", () => {
    expect([0, 7.9, 750, 3723].map(clock)).toEqual(["0:00", "0:07", "12:30", "1:02:03"]);
    expect([2.34, 61].map(length)).toEqual(["2.3 s", "1:01"]);
  });

  test("sizes never read 1000 MB", () => {
    expect([13.4e6, 999.7e6, 1.94e9].map(size)).toEqual(["13 MB", "1.0 GB", "1.9 GB"]);
  });

  test("a suggested file name has no tags, separators or dots", () => {
    expect(suggestName("../Hello, [breath] <strong>world</strong>: a/b")).toBe("Hello world a b");
    expect(suggestName("你好，世界。")).toBe("你好 世界");
    expect(suggestName("?!")).toBe("speech");
  });

  test("file names come from either kind of path", () => {
    expect(["/a/b.wav", "C:\\a\\b.wav"].map(fileName)).toEqual(["b.wav", "b.wav"]);
  });
});

describe("a long table", () => {
  test("draws the rows in view and few others, wherever it is scrolled", () => {
    for (const top of [0, 5000, 9990]) {
      const { first, end } = visibleRows(top * ROW_HEIGHT, 10 * ROW_HEIGHT, 10_000);
      expect(first).toBeLessThanOrEqual(top);
      expect(end).toBeGreaterThanOrEqual(top + 10);
      expect(end - first).toBeLessThan(30);
    }
  });

  test("keys stay inside it", () => {
    const keys = ["ArrowUp", "ArrowDown", "PageUp", "PageDown", "Home", "End", "x"];
    expect(keys.map((key) => rowAfterKey(key, 3, 10 * ROW_HEIGHT, 100))).toEqual([2, 4, 0, 12, 0, 99, undefined]);
  });
});

test("a waveform that is half made leaves its second half flat", () => {
  expect(bars([100, 50], 16, 0.5)).toBe("M2 4v92M6 27v46M10 49v2M14 49v2");
});

test("an instruction finds its preset again", () => {
  expect(["", STYLES.slow, "Like a pirate."].map(styleOf)).toEqual(["natural", "slow", "custom"]);
});
