export const DAY_MS = 86_400_000;
const OFFSET = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?$/;

interface Zone {
  readonly format: Intl.DateTimeFormat;
  /** By days since 1970: the offset all that day, or null if clocks change near it. */
  readonly dayOffsetsMs: Map<number, number | null>;
}

const zones = new Map<string, Zone>();

/**
 * The instant at which a zone's clocks show a time. `clockMs` is that time read as if in UTC. As in Spark, a time that
 * clocks show twice is the first of the two, and one that they skip is read with the offset from before the change.
 */
export function instantAt(clockMs: number, timeZone: string): number {
  if (timeZone === "UTC") return clockMs;
  const { format, dayOffsetsMs } = zoneNamed(timeZone);
  const day = Math.floor(clockMs / DAY_MS);
  const offsetsAround = (): [number, number] => [
    offsetMsAt((day - 1) * DAY_MS, format),
    offsetMsAt((day + 2) * DAY_MS, format),
  ];
  if (!dayOffsetsMs.has(day)) {
    const [before, after] = offsetsAround();
    dayOffsetsMs.set(day, before === after ? before : null);
  }
  const steadyMs = dayOffsetsMs.get(day);
  if (typeof steadyMs === "number") return clockMs - steadyMs;
  const offsets = offsetsAround();
  return clockMs - (offsets.find((offsetMs) => offsetMsAt(clockMs - offsetMs, format) === offsetMs) ?? offsets[0]);
}

function zoneNamed(timeZone: string): Zone {
  let zone = zones.get(timeZone);
  if (!zone) {
    const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
    zones.set(timeZone, (zone = { format, dayOffsetsMs: new Map() }));
  }
  return zone;
}

function offsetMsAt(epochMs: number, format: Intl.DateTimeFormat): number {
  const [, sign, hours = 0, minutes = 0, seconds = 0] = OFFSET.exec(format.format(epochMs))!;
  return (sign === "-" ? -1000 : 1000) * (Number(hours) * 3600 + Number(minutes) * 60 + Number(seconds));
}
