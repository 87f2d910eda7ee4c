import { FlashoverError } from "../../function/protocol/errors.js";
import { callSite } from "../call-site.js";
import type { Engine } from "../engine.js";
import { once } from "../once.js";
import { Analyser } from "./analyser/analyser.js";
import type { QueryRunner } from "./distribute/query-runner.js";
import { frozen, nodesIn, type UdfDefinition } from "./expr.js";
import { exprsOf, type Operation, type Plan, type View } from "./plan.js";
import type { Udf } from "./source.js";
import type { Query } from "./typed-plan.js";

/** What the DataFrames of one context share: its views, its analyser, and the runner of its queries. */
export class QueryEngine {
  readonly engine: Engine;
  readonly analyser: Analyser;
  /** It loads with its DuckDB, when the first query needs them. */
  readonly runner: () => Promise<QueryRunner>;
  #loadedRunner: QueryRunner | undefined;
  /** By lower-case name. The map is replaced, never changed, so that a plan keeps the views that it saw. */
  #views: ReadonlyMap<string, View> = new Map();

  /** `onJob` is told of each query that a job runs, before it does. */
  constructor(engine: Engine, onJob: (query: Query, jobId: number) => void) {
    this.engine = engine;
    this.runner = once(async () => {
      const { QueryRunner } = await import("./distribute/query-runner.js");
      return (this.#loadedRunner = await QueryRunner.create(engine, onJob));
    });
    this.analyser = new Analyser({
      timeZone: engine.settings.timeZone,
      collect: (query) => engine.withinJob("pivot", async (job) => (await this.runner()).collect(query, job)),
    });
  }

  /** Call it straight from the user's call, which is how errors learn their line. */
  plan(call: string, operation: Operation, inputs: readonly Plan[] = []): Plan {
    const udfs = new Map<UdfDefinition, Udf>();
    for (const node of nodesIn(exprsOf(operation))) {
      if (node.kind !== "udf" || udfs.has(node.udf)) continue;
      const { returnType, run } = node.udf;
      udfs.set(node.udf, {
        name: `udf_${this.engine.nextSourceId()}`,
        returnType,
        capture: this.engine.shipper.capture(run),
      });
    }
    return frozen({
      ...operation,
      inputs,
      origin: frozen({ call: `${call}() at ${callSite()}`, views: this.#views, udfs }),
    });
  }

  defineView(name: string, plan: Plan): void {
    this.#views = new Map(this.#views).set(name.toLowerCase(), { name, plan });
  }

  unpersist(plan: Plan): void {
    const source = this.analyser.uncache(plan);
    if (source) this.#loadedRunner?.unpersist(source);
  }

  checkOwn(call: string, other: QueryEngine): void {
    if (other !== this)
      throw new FlashoverError("INVALID_ARGUMENT", `${call}() was given a DataFrame of another context.`);
  }
}
