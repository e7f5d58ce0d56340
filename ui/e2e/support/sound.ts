import { readFileSync } from "node:fs";

/** The samples of a 16-bit WAV file. */
export function readWav(path: string): Int16Array {
  const bytes = readFileSync(path);
  const header = bytes.indexOf("data");
  const data = new Uint8Array(bytes.subarray(header + 8, header + 8 + bytes.readUInt32LE(header + 4)));
  return new Int16Array(data.buffer);
}

/**
 * How much `heard`, at twice the rate, differs from `expected`, as a share of its size. They are lined up once, at the
 * first sound, so a gap or a lost block anywhere later makes the rest differ completely.
 */
export function difference(heard: Int16Array, expected: Int16Array): number {
  const onset = (samples: Int16Array) => samples.findIndex((sample) => Math.abs(sample) > 2000);
  const size = expected.reduce((sum, sample) => sum + sample ** 2, 0);
  const at = (shift: number) =>
    expected.reduce((sum, sample, index) => sum + (sample - (heard[2 * index + shift] ?? 0)) ** 2, 0);
  const rough = onset(heard) - 2 * onset(expected);
  // The threshold may be crossed a pitch period or two apart.
  const errors = Array.from({ length: 2001 }, (_, step) => at(rough + step - 1000));
  return Math.sqrt(Math.min(...errors) / size);
}
