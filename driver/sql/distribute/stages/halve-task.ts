import type { Reads, SqlInput } from "../../../../function/protocol/sql-work.js";
import { halveList } from "../../../files/split-files.js";
import type { Fragment } from "./fragment.js";

/** Cuts the input of a task that ran out of memory, disk or time. Returns none if the query needs it whole. */
export function halveTask(fragment: Fragment, input: SqlInput): SqlInput[] {
  for (const name of fragment.divisible) {
    const scan = fragment.inputs.find(({ relation }) => relation.name === name)!.scan;
    const splits = input.splits?.[name] ?? [];
    const splitHalves = splits.length === 1 ? scan!.halve(splits[0]!).map((half) => [half]) : halveList(splits);
    const pieces: Reads[] = [
      ...splitHalves.map((half) => ({ splits: { ...input.splits, [name]: half } })),
      ...halveList(input.segments?.[name] ?? []).map((half) => ({ segments: { ...input.segments, [name]: half } })),
    ];
    if (pieces.length > 0) return pieces.map((piece, i) => ({ ...input, ...piece, order: [...input.order, i] }));
  }
  return [];
}
