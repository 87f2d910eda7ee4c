import { typicalWidthBytes } from "../../optimised/column.js";
import type { ScannedSource } from "../../optimised/optimised-plan.js";
import { fieldsOf, type Source } from "../../source.js";
import { measureWidths } from "./store-rows.js";
import type { StoredSources } from "./stored-sources.js";

/** How many rows a source has and how wide its columns are, as far as is known without running a task. */
export async function measureSource(
  stored: StoredSources,
  source: Source,
): Promise<ScannedSource & { readonly rows: number }> {
  const fields = await fieldsOf(source);
  switch (source.kind) {
    case "rows":
      return { kind: "stored", source, fields, rows: source.rows.length, widthsBytes: measureWidths(source) };
    case "files": {
      const files = await source.open();
      const rows = files.estimatedRows;
      const widthsBytes = fields.map((it) =>
        rows > 0 ? files.estimateBytes([it.name]) / rows : typicalWidthBytes(it),
      );
      return { kind: "files", files, fields, rows, widthsBytes };
    }
    case "partitions":
    case "cache": {
      const { rows, columns } = await stored.load(source, undefined);
      return { kind: "stored", source, fields, rows, widthsBytes: columns.map(({ widthBytes }) => widthBytes) };
    }
  }
}
