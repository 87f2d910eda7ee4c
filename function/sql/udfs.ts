import { AsyncResource } from "node:async_hooks";
import type { DuckDBConnection } from "@duckdb/node-api";
import type { DataType } from "../protocol/data-type.js";
import { FlashoverError } from "../protocol/errors.js";
import type { ParcelRef } from "../protocol/parcel.js";
import { copyColumn } from "../protocol/sql-values/copy-columns.js";
import { declareUdf, readArguments, type UdfBody, type UdfSignature } from "../protocol/sql-values/declare-udf.js";
import { type Bindings, loadBindings } from "../protocol/sql-values/load-bindings.js";
import type { Integers } from "../protocol/sql-values/read-vector.js";
import { writeVector } from "../protocol/sql-values/write-vector.js";
import type { OperatorPass, Task } from "../task.js";

type UserFunction = (...values: unknown[]) => unknown;

export interface UdfOptions {
  readonly integers: Integers;
  readonly timeZone: string;
  /** Takes the credit for what the functions add to accumulators. */
  readonly pass: OperatorPass;
}

export interface RegisteredUdfs {
  /** Throws what a udf threw, if one did. DuckDB's own error keeps only the message. */
  rethrow(): void;
  /** Lets go of the functions. Their names stay in the container's database, which outlives the task. */
  release(): void;
}

const RESULT = { name: "the result of a udf", fix: "Return that type or null, or give udf() another return type." };

/** Lets a task's queries call the user's functions. */
export async function registerUdfs(
  task: Task,
  connection: DuckDBConnection,
  udfs: readonly (UdfSignature & { readonly parcel: ParcelRef })[],
  options: UdfOptions,
): Promise<RegisteredUdfs> {
  const bindings = await loadBindings();
  const bodies = new Map<string, UdfBody>();
  const thrown: unknown[] = [];
  for (const udf of udfs) {
    const run = (await task.values.open(udf.parcel)) as UserFunction;
    // DuckDB calls back from the event loop, where `taskContext()` would otherwise find no task.
    bodies.set(udf.name, AsyncResource.bind(vectorise(bindings, run, udf.returnType, options)));
    await declareUdf(connection, udf, dispatch(bodies, udf.name, thrown));
  }
  return {
    rethrow() {
      if (thrown.length > 0) throw thrown[0];
    },
    release: () => bodies.clear(),
  };
}

/** The database keeps this closure, so it reaches the task only through `bodies`. */
function dispatch(bodies: ReadonlyMap<string, UdfBody>, name: string, thrown: unknown[]): UdfBody {
  return (...call) => {
    try {
      const body = bodies.get(name);
      if (!body) throw new FlashoverError("CANCELLED", "The task that called a udf has ended.");
      body(...call);
    } catch (error) {
      thrown.push(error);
      throw new Error("A udf failed.", { cause: error });
    }
  };
}

function vectorise(
  bindings: Bindings,
  run: UserFunction,
  returnType: DataType,
  { integers, timeZone, pass }: UdfOptions,
): UdfBody {
  return (input, output, outputType) => {
    const rows = bindings.native.data_chunk_get_size(input);
    const columns = readArguments(bindings, input, integers);
    const results = pass.run(rows, () =>
      Array.from({ length: rows }, (_, row) => refusePromise(run(...columns.map((column) => column[row])))),
    );
    writeVector(bindings, output, outputType, copyColumn(results, returnType), { ...RESULT, timeZone });
  };
}

function refusePromise(result: unknown): unknown {
  if (!(result instanceof Promise)) return result;
  // The task fails with the error below; a rejection on top of it would end the container.
  result.catch(() => undefined);
  throw new FlashoverError("INVALID_ARGUMENT", "A udf returned a promise. For async work, use df.rdd.map(...).");
}
