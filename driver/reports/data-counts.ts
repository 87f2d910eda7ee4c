/** The rows and bytes that an attempt handled. Logs store them under these names, so the rule at `LOG_VERSION` holds. */
export interface DataCounts {
  rowsIn: number;
  rowsOut: number;
  inputBytes: number;
  outputBytes: number;
  shuffleReadBytes: number;
  shuffleWriteBytes: number;
  spilledBytes: number;
  /** Malformed rows that a reader skipped. */
  badRows: number;
}

/** A copy of the counts and of nothing else that `source` holds. Without one, they are all 0. */
export function dataCounts(source?: DataCounts): DataCounts {
  return {
    rowsIn: source?.rowsIn ?? 0,
    rowsOut: source?.rowsOut ?? 0,
    inputBytes: source?.inputBytes ?? 0,
    outputBytes: source?.outputBytes ?? 0,
    shuffleReadBytes: source?.shuffleReadBytes ?? 0,
    shuffleWriteBytes: source?.shuffleWriteBytes ?? 0,
    spilledBytes: source?.spilledBytes ?? 0,
    badRows: source?.badRows ?? 0,
  };
}

export const DATA_COUNT_NAMES = Object.keys(dataCounts()) as readonly (keyof DataCounts)[];
