import { sql } from "../../../function/protocol/sql-text.js";
import type { CompiledQuery } from "../duckdb/compile-query.js";
import { opaqueTable } from "../duckdb/lower/lower-opaque.js";
import { readInput } from "../duckdb/lower/lower-section.js";
import { neededSlots } from "../duckdb/needed-slots.js";
import type { PreparedQuery } from "../duckdb/prepare-query.js";
import { printTable } from "../duckdb/print-plan.js";
import { prunePlan } from "../optimised/prune-plan.js";
import { inputsOf, type TypedPlan } from "../typed-plan.js";
import type { Services } from "./execution.js";
import type { Operator } from "./explain.js";
import { bytesReadBy, mayRunInOneTask } from "./rules/fits-one-task.js";

// The driver optimises a query in order to cut it into stages and to skip input. Where there is nothing to cut or skip,
// that takes longer than the query does, and the task's DuckDB optimises it anyway. So such a query is sent as printed.

/** With more input, the optimiser's few milliseconds hardly show, and a task has use for several threads. */
const MAX_SMALL_BYTES = 2 ** 20;

/**
 * The operators that a small query may have, with their names in its stage's. The others ask for tasks of their own, pick
 * rows by their place in a task, or read what has not been measured.
 */
const OPERATOR_NAMES: Partial<Record<TypedPlan["kind"], string>> = {
  scan: "Scan",
  compute: "Project",
  generate: "Generate",
  filter: "Filter",
  sort: "Sort",
  limit: "Limit",
  distinct: "Deduplicate",
  aggregate: "HashAggregate",
  join: "Join",
  setOperation: "SetOperation",
};

export interface SmallQuery {
  /** One opaque node over the scans. */
  readonly printed: CompiledQuery;
  /** The operators as they were written, to name the stage by. */
  readonly outline: Operator;
}

/** There is none if the query needs the driver's optimiser. */
export async function asSmallQuery(prepared: PreparedQuery, services: Services): Promise<SmallQuery | undefined> {
  if (needsOptimiser(prepared)) return undefined;
  const { query, nodes, sections, sources } = prepared;
  const { settings } = services.engine;
  const root = sections[0]!;
  const needed = neededSlots(root);
  const scans = nodes.filter((node) => node.kind === "scan");
  const inputs = scans.map((scan, i) => {
    const { plan, outputs } = readInput({ source: sources.get(scan.source)! });
    const isNeeded = scan.slots.map((slot) => needed.get(scan)!.has(slot));
    const keep = <T>(items: readonly T[]): T[] => items.filter((_, position) => isNeeded[position]);
    const table = prunePlan({ plan, outputs: keep(outputs) });
    return { ...table, name: sql`input_${i}`, collations: [], slots: keep(scan.slots) };
  });
  const inputOf = new Map<TypedPlan, (typeof inputs)[number]>(scans.map((scan, i) => [scan, inputs[i]!]));

  // An RDD is computed afresh by each job, so only a cache's size can be known beforehand.
  const sizesBytes = await Promise.all(
    readingsIn(root.plan).map((scan) =>
      bytesReadBy(inputOf.get(scan)!.plan, (source) =>
        source.kind === "cache" ? services.sources.seen(source) : undefined,
      ),
    ),
  );
  const hasJoin = nodes.some(({ kind }) => kind === "join");
  const totalBytes = sizesBytes.reduce((total, bytes) => total + bytes, 0);
  if (totalBytes > MAX_SMALL_BYTES || !mayRunInOneTask(settings, sizesBytes, hasJoin)) return undefined;

  const select = printTable(root, {
    commonSlots: prepared.commonSlots,
    timeZone: settings.timeZone,
    tableFor(plan) {
      const input = inputOf.get(plan);
      return input && { sql: input.name, slots: input.slots };
    },
  });
  const table = opaqueTable("this query", { sql: select, udfs: [] }, inputs, Math.max(1, root.slots.length), 1);
  return {
    printed: { table, fields: query.fields, udfs: [], hasWholeSection: true, collations: [], isSmall: true },
    outline: outlineOf(root.plan),
  };
}

function needsOptimiser({ query, nodes, sections, sources, udfs }: PreparedQuery): boolean {
  if (sections.length > 1 || udfs.length > 0 || query.hasCollation) return true;
  if (nodes.some(({ kind, views }) => !OPERATOR_NAMES[kind] || views)) return true;
  return [...sources.values()].some((source) => source.kind === "files" && !source.files.isOnePiece);
}

/** A scan is listed as often as it is read. */
function readingsIn(plan: TypedPlan): TypedPlan[] {
  return plan.kind === "scan" ? [plan] : inputsOf(plan).flatMap(readingsIn);
}

function outlineOf(plan: TypedPlan): Operator {
  return { name: OPERATOR_NAMES[plan.kind]!, detail: "", inputs: inputsOf(plan).map(outlineOf) };
}
