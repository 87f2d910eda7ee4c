import { readBlocks } from "../../function/protocol/blocks.js";
import type { FileSink } from "../../function/protocol/file-sink.js";
import type { WrittenFile } from "../../function/protocol/files.js";
import type { StoredRows } from "../../function/protocol/segment.js";
import { resultTooLarge } from "../../function/protocol/result-too-large.js";
import { identifier, sql } from "../../function/protocol/sql-text.js";
import type { Engine, Job } from "../engine.js";
import type { StoredPartitions } from "../stored-partitions.js";
import { Compiler, type CompiledQuery } from "./compiler.js";
import { Execution, type Services } from "./execution.js";
import { explain } from "./explain.js";
import { LastStage, resultOperator } from "./last-stage.js";
import type { Optimiser } from "./optimiser/optimiser.js";
import { copyOf } from "./plan/column.js";
import type { QueryRunner } from "./query-runner.js";
import type { Field, Query, Source } from "./query.js";
import { StoredSources } from "./sources/stored-sources.js";
import { EstimatedStages } from "./stages/estimated-stages.js";
import { rename, sizeBytes, totalRows, type Fragment } from "./stages/fragment.js";
import { JobStages } from "./stages/job-stages.js";
import { blocksSink, mayInline, readStored, store } from "./stages/store.js";

/** A job that takes longer than this shows its estimated plan in the UI until the real one is known. */
const SHOW_PLAN_AFTER_MS = 500;

/** Runs a context's queries: SQL, DuckDB's optimiser, our plan, stages. */
export class Planner implements QueryRunner {
  readonly #services: Services;
  readonly #compiler: Compiler;
  readonly #finalPlans = new WeakMap<Query, string>();

  constructor(engine: Engine, optimiser: Optimiser) {
    const sources = new StoredSources(engine, (query, job) => this.#computeCache(query, job));
    this.#services = { engine, optimiser, sources };
    this.#compiler = new Compiler(this.#services, async (query) => (await this.#estimate(query)).fragment);
  }

  schema(query: Query): Promise<readonly Field[]> {
    return this.#compiler.schema(query);
  }

  async sizeInBytes(query: Query): Promise<number> {
    const { engine, sources } = this.#services;
    const unseen = rddsIn(query).filter((source) => !sources.seen(source));
    if (unseen.length > 0) {
      await engine.runJob("sizeInBytes", undefined, (job) => Promise.all(unseen.map((it) => sources.load(it, job))));
    }
    return sizeBytes((await this.#estimate(query)).fragment);
  }

  async explain(query: Query): Promise<string> {
    return this.#finalPlans.get(query) ?? (await this.#explainEstimate(await this.#compiler.compile(query))).text;
  }

  async collect(query: Query, job: Job): Promise<unknown[][]> {
    const batches: unknown[][][] = [];
    for await (const batch of this.#rows(query, job, this.#services.engine.settings.maxResultBytes))
      batches.push(batch);
    return batches.flat();
  }

  stream(query: Query, job: Job): AsyncIterable<unknown[][]> {
    return this.#rows(query, job, undefined);
  }

  async store(query: Query, job: Job): Promise<StoredPartitions> {
    const last = await this.#runUpToLastStage(query, job);
    const names = last.execution.query.fields.map(({ name }) => name);
    const written = await last.run({ kind: "rows", names, inline: false, maxBytes: undefined }, "rdd");
    last.succeed();
    return { partitions: written.outputs.map(concatStored), stageIds: [written.stageId] };
  }

  async write(query: Query, job: Job, files: FileSink): Promise<WrittenFile[]> {
    const last = await this.#runUpToLastStage(query, job, ({ select, columns }, fields) => {
      const named = fields.map(({ name, type }, i) => sql`CAST(${columns[i]!.sql} AS ${type}) AS ${identifier(name)}`);
      return sql`SELECT ${named} FROM (${select})`;
    });
    const written = await last.run({ kind: "files", fields: last.execution.query.fields, files }, "write");
    job.defer(written.release);
    last.succeed();
    return written.outputs.flat(2);
  }

  unpersist(source: Source): void {
    this.#services.sources.unpersist(source);
  }

  async *#rows(query: Query, job: Job, maxBytes: number | undefined): AsyncIterable<unknown[][]> {
    const { store: objects, shipper } = this.#services.engine;
    const last = await this.#runUpToLastStage(query, job);
    let bytes = 0;
    const sink = { kind: "rows", names: undefined, inline: mayInline(last), maxBytes } as const;
    const written = await last.run(sink, "collect", (output) => {
      bytes += output.bytes;
      if (maxBytes !== undefined && bytes > maxBytes) throw resultTooLarge(maxBytes);
    });
    job.defer(written.release);
    // Every udf has run by now, so a reader that stops early still counts them.
    if (maxBytes === undefined) last.succeed();
    for await (const block of readBlocks(objects, concatStored(written.outputs.flat()).segments, job)) {
      yield shipper.decode(block.payload) as unknown[][];
    }
    last.succeed();
  }

  async #computeCache(query: Query, job: Job | undefined): Promise<Fragment> {
    if (!job) {
      const { execution, fragment } = await this.#estimate(query);
      return store(execution, { ...fragment, origin: "computed" });
    }
    const last = await this.#runUpToLastStage(query, job);
    const sink = { ...(await blocksSink(last.execution, last)), inline: false };
    const written = await last.run(sink, "cache");
    last.succeed();
    return readStored(last, sink.fields, [written]);
  }

  async #runUpToLastStage(
    query: Query,
    job: Job,
    finish?: (fragment: Fragment, fields: readonly Field[]) => Fragment["select"],
  ): Promise<LastStage> {
    const compiled = await this.#compiler.compile(query);
    const stages = new JobStages(this.#services.engine, job, compiled);
    const execution = new Execution(this.#services, compiled, stages, job);
    let isPlanned = false;
    const showEstimate = async (): Promise<void> => {
      const { text, decisions } = await this.#explainEstimate(compiled);
      if (!isPlanned) job.describePlan(text, decisions);
    };
    // If estimating fails, so does the job itself, with the same error.
    const timer = setTimeout(() => void showEstimate().catch(() => undefined), SHOW_PLAN_AFTER_MS);
    try {
      const result = await resultOf(execution);
      const fragment = finish ? { ...result, select: finish(result, compiled.fields) } : result;
      return new LastStage(execution, stages, fragment, (text) => this.#finalPlans.set(query, text));
    } finally {
      isPlanned = true;
      clearTimeout(timer);
    }
  }

  async #estimate(query: Query): Promise<{ execution: Execution; fragment: Fragment }> {
    const execution = new Execution(this.#services, await this.#compiler.compile(query), new EstimatedStages());
    return { execution, fragment: await resultOf(execution) };
  }

  async #explainEstimate(compiled: CompiledQuery): Promise<Pick<Execution, "decisions"> & { text: string }> {
    const stages = new EstimatedStages();
    const execution = new Execution(this.#services, compiled, stages);
    const fragment = await resultOf(execution);
    const root = resultOperator(execution, fragment, [stages.nextStageId()], execution.pack(fragment).length);
    const decisions = execution.decisions.filter(({ kind }) => kind !== "adaptive");
    return { text: explain(root, decisions, false), decisions };
  }
}

/** The fragment that selects the query's own columns, in order. */
async function resultOf(execution: Execution): Promise<Fragment> {
  const { outputs } = execution.query.table;
  return rename(await execution.start(), outputs, outputs.map(copyOf));
}

function concatStored(runs: readonly StoredRows[]): StoredRows {
  const bytes = runs.reduce((total, run) => total + run.bytes, 0);
  return { segments: runs.flatMap(({ segments }) => segments), rows: totalRows(runs), bytes };
}

function rddsIn({ sources }: Query): Extract<Source, { kind: "partitions" }>[] {
  return sources.flatMap((source) =>
    source.kind === "partitions" ? [source] : "query" in source ? rddsIn(source.query) : [],
  );
}
