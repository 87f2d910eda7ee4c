import { createRequire } from "node:module";
import { join } from "node:path";
import { expect, test, vi } from "vitest";
import { startContext } from "../../support/context.js";
import { writeFiles } from "../../support/write-files.js";

const layer = vi.hoisted(() => ({ folder: "" }));

// Workers start as Lambda starts Node, with a layer on NODE_PATH.
vi.mock("node:child_process", async (original) => {
  const real = await original<typeof import("node:child_process")>();
  const flags = ["--no-experimental-require-module", "--no-experimental-detect-module"];
  const fork = (file, args, { execArgv, env, ...options }) =>
    real.fork(file, args, { ...options, execArgv: [...execArgv, ...flags], env: { ...env, NODE_PATH: layer.folder } });
  return { ...real, fork };
});

test("externalPackages may be ES modules, though Lambda cannot require one", async () => {
  const project = writeFiles({
    "app/node_modules/modern/package.json": { type: "module", exports: "./index.js" },
    "app/node_modules/modern/index.js": "let calls = 0; export const count = () => ++calls;",
    "app/node_modules/wrapper/package.json": { type: "module", main: "index.js" },
    "app/node_modules/wrapper/index.js": `
      import { count } from "modern";
      export const both = async () => [count(), (await import("@layer/slow/part")).default];`,
    "layer/node_modules/@layer/slow/package.json": { type: "module", exports: { "./part": { import: "./part.js" } } },
    "layer/node_modules/@layer/slow/part.js": 'export default await Promise.resolve("awaited");',
  });
  layer.folder = join(project, "layer/node_modules");
  const load = createRequire(join(project, "app/main.js"));
  const [{ count }, { both }] = [load("modern"), load("wrapper")];
  const sc = await startContext({ externalPackages: ["modern", "@layer/slow"], maxAttempts: 1 });
  const rdd = sc.parallelize([0], 1).map(async () => [process.features.require_module, count(), ...(await both())]);
  expect(await rdd.first()).toEqual([false, 1, 2, "awaited"]);
});
