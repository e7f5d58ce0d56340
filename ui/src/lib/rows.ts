export const ROW_HEIGHT = 52;
/** Rows drawn beyond each edge, so that a quick scroll shows no blank. */
const SPARE_ROWS = 8;

/** The rows of a long table that need to exist: `first` inclusive, `end` exclusive. */
export function visibleRows(scrollTop: number, height: number, count: number): { first: number; end: number } {
  const end = Math.min(count, Math.ceil((scrollTop + height) / ROW_HEIGHT) + SPARE_ROWS);
  return { first: Math.min(end, Math.max(0, Math.floor(scrollTop / ROW_HEIGHT) - SPARE_ROWS)), end };
}

/** The row that a key moves to, or `undefined` for a key that does not move. */
export function rowAfterKey(key: string, row: number, height: number, count: number): number | undefined {
  const page = Math.max(1, Math.floor(height / ROW_HEIGHT) - 1);
  const step = { ArrowUp: -1, ArrowDown: 1, PageUp: -page, PageDown: page, Home: -count, End: count }[key];
  return step === undefined ? undefined : Math.max(0, Math.min(count - 1, row + step));
}
