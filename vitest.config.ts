import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { defineConfig } from "vitest/config";

const source = (path: string) => fileURLToPath(new URL(path, import.meta.url));
const BUILD = "test/support/build-package.ts";

export default defineConfig({
  resolve: {
    alias: [
      { find: /^flashover$/, replacement: source("driver/index.ts") },
      { find: /^flashover\/cdk$/, replacement: source("infra/index.ts") },
      { find: /^flashover\/testing$/, replacement: source("infra/testing/index.ts") },
    ],
  },
  test: {
    setupFiles: ["test/support/isolate-aws.ts", "test/support/collect-garbage.ts"],
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // Vitest would leave one core idle, which on two cores is half the machine.
    maxWorkers: "100%",
    env: { FLASHOVER_HISTORY: join(tmpdir(), "flashover-test-history") },
    projects: [
      {
        extends: true,
        test: {
          name: "local",
          include: ["test/**/*.test.ts"],
          exclude: ["test/{localstack,package,driver/ui/browser}/**"],
          globalSetup: [BUILD],
        },
      },
      {
        extends: true,
        // These install packages from the npm registry.
        test: {
          name: "package",
          include: ["test/package/*.test.ts"],
          globalSetup: [BUILD],
          testTimeout: 300_000,
          hookTimeout: 600_000,
        },
      },
      { extends: true, test: { name: "ui", include: ["test/driver/ui/browser/**/*.test.ts"], globalSetup: [BUILD] } },
      {
        extends: true,
        test: {
          name: "localstack",
          include: ["test/**/*.both.test.ts", "test/localstack/*.test.ts"],
          globalSetup: [BUILD, "test/localstack/global-setup.ts"],
          // The files share one function, and some of them count its containers.
          fileParallelism: false,
          sequence: { groupOrder: 1 },
          testTimeout: 300_000,
          hookTimeout: 300_000,
        },
      },
    ],
  },
});
