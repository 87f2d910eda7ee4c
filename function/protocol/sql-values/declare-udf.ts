import type { DuckDBConnection, DuckDBType } from "@duckdb/node-api";
import type { DataChunk, Vector } from "@duckdb/node-bindings";
import { type DataType, typeSql } from "../data-type.js";
import { messageOf } from "../errors.js";
import { loadBindings } from "./load-bindings.js";

export interface UdfSignature {
  readonly name: string;
  readonly returnType: DataType;
}

/** Fills `output` with one value for each row of `input`, or throws to fail the query. */
export type UdfBody = (input: DataChunk, output: Vector, outputType: DuckDBType) => void;

/**
 * Makes a udf known to the connection's whole database, in place of any other of its name. A database that only plans
 * needs no body.
 */
export async function declareUdf(connection: DuckDBConnection, udf: UdfSignature, body?: UdfBody): Promise<void> {
  const { api, native } = await loadBindings();
  const outputType = (await connection.run(`SELECT CAST(NULL AS ${typeSql(udf.returnType)})`)).columnType(0);
  const declared = new api.DuckDBScalarFunction();
  declared.setName(udf.name);
  declared.setVarArgs(api.ANY);
  declared.setReturnType(outputType);
  // The function sees nulls, and is never folded or run twice for a row.
  declared.setSpecialHandling();
  declared.setVolatile();
  native.scalar_function_set_function(declared.scalar_function, (info, input, output) => {
    try {
      if (!body) throw new Error("A udf runs only in tasks.");
      body(input, output, outputType);
    } catch (error) {
      native.scalar_function_set_error(info, messageOf(error));
    }
  });
  connection.registerScalarFunction(declared);
  declared.destroySync();
}
