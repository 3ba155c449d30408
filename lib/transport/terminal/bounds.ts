/** The largest terminal that may be asked for. */
export const LARGEST = { columns: 1000, rows: 500, scrollbackRows: 10_000, outputBytes: 16 * 1024 * 1024 };
