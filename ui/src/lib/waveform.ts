/** Pixels from one bar to the next. */
const PITCH = 4;
/** Of 255. Peaks are stretched to the full height, but near silence is not. */
const QUIETEST_SCALE = 12;

/** An SVG path of upright bars, 100 units high, `width` pixels wide. The peaks take the first `filled` of it. */
export function bars(peaks: readonly number[], width: number, filled = 1): string {
  const count = Math.floor(width / PITCH);
  const perBar = filled > 0 ? peaks.length / (count * filled) : 0;
  const loudest = peaks.reduce((most, peak) => Math.max(most, peak), QUIETEST_SCALE);
  let path = "";
  for (let bar = 0; bar < count; bar++) {
    const from = Math.floor(bar * perBar);
    const to = Math.max(from + 1, Math.floor((bar + 1) * perBar));
    const half = Math.max(1, Math.round((Math.max(0, ...peaks.slice(from, to)) / loudest) * 46));
    path += `M${bar * PITCH + PITCH / 2} ${50 - half}v${half * 2}`;
  }
  return path;
}
