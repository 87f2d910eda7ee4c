import { realpath, symlink } from "node:fs/promises";
import { createRequire } from "node:module";
import { Socket } from "node:net";
import { join } from "node:path";
import { createContext } from "flashover";
import { beforeAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { z } from "zod";
import { failureOf, newLocalFolder, startContext, useContext } from "../../support/context.js";
import { writeFiles } from "../../support/write-files.js";
import { server } from "./fixtures/pricing.js";

const context = useContext({ maxAttempts: 1 });

/** The message of a failure that came before any task. */
async function refusalOf(fn: (x: number) => unknown, sc = context()) {
  const error = await failureOf(sc.parallelize([1], 1).map(fn).collect());
  expect(error).toMatchObject({
    code: "CANNOT_SEND_FUNCTION",
    message: expect.stringMatching(/refusals\.test\.ts:\d+/),
  });
  expect(sc.jobs().at(-1)!.stages).toEqual([]);
  return error.message;
}

describe("a function is refused, with the path and the fix, if it reaches", () => {
  test("a socket", async () => {
    const config = { db: { connections: [new Socket()] } };
    expect((await refusalOf(() => config.db)).replace(/\(.*?\)/, "(here)")).toBe(
      "Cannot send `config.db.connections[0]` to tasks (here): it is a Socket, which belongs to this process.\n" +
        "Create it inside the function, or once per container with sc.lazy(() => ...).",
    );
    expect(await refusalOf(() => server.listening)).toMatch(/^Cannot send `server` .* it is a Server/);
  });

  test("the context, a dataset or the driver's API", async () => {
    const sc = context();
    const [rdd, frame] = [sc.parallelize([1]), sc.createDataFrame([{ a: 1 }])];
    expect(await refusalOf(() => sc.jobs())).toMatch(/`sc` .*context/i);
    expect(await refusalOf(() => rdd.count())).toMatch(/`rdd` .*RDD/);
    expect(await refusalOf(() => frame.count())).toMatch(/`frame` .*DataFrame/);
    expect(await refusalOf(() => createContext())).toMatch(/`createContext` .*only the driver/);
  });

  test("an arrow's outer this or arguments", async () => {
    class Job {
      rate = 2;
      scale = (x: number) => x * this.rate;
    }
    const job = new Job();
    expect(await refusalOf(job.scale)).toMatch(/^Cannot send the function .*`this`[^]*const \{ rate \} = this/);
    expect(await refusalOf((x) => job.scale(x))).toMatch(/`job.scale` .*`this`/);
    const first = (function () {
      // eslint-disable-next-line prefer-rest-params
      return () => arguments[0];
    })();
    expect(await refusalOf(first)).toMatch(/`arguments`/);
  });

  test("an environment variable that is not forwarded", async () => {
    vi.stubEnv("SECRET_TOKEN", "hunter2");
    const { env } = process;
    const destructures = () => {
      const { SECRET_TOKEN } = process.env;
      return SECRET_TOKEN;
    };
    const setting = (name: string) => process.env[name];
    const key = "SECRET_TOKEN";
    const byName = [() => setting("SECRET_TOKEN"), () => env[key]];
    for (const fn of [() => process.env.SECRET_TOKEN, () => env["SECRET_TOKEN"], () => destructures(), ...byName]) {
      const message = await refusalOf(fn);
      expect(message).toMatch(/process\.env\.SECRET_TOKEN[^]*createContext\(\{ env:/);
      expect(message).not.toContain("hunter2");
    }
    vi.unstubAllEnvs();
  });

  test("the driver's command line", async () => {
    expect(await refusalOf(() => process.argv[2])).toMatch(/`process` .*read for `argv`/);
  });

  test("a global that the driver added, unless it is named like a variable", async () => {
    vi.stubGlobal("appConfig", { rate: 2 });
    expect(await refusalOf(() => globalThis.appConfig)).toMatch(/`globalThis` .*read for `appConfig`/);
    expect(
      await context()
        .parallelize([1])
        .map(() => appConfig.rate)
        .first(),
    ).toBe(2);
    vi.unstubAllGlobals();
  });

  test("a value that a package or Node made and nothing exports", async () => {
    const schema = z.string();
    const cache = new WeakMap();
    const proxy = new Proxy({}, {});
    expect(await refusalOf(() => schema.parse(""))).toMatch(/`schema` .*ZodString, made by zod[^]*sc\.lazy/);
    expect(await refusalOf(() => cache)).toMatch(/`cache` .*a WeakMap/);
    expect(await refusalOf(() => proxy)).toMatch(/`proxy` .*a Proxy/);
  });

  test("a variable that two closures may or may not share", async () => {
    const makeCounter = () => {
      let n = 0;
      return { add: () => ++n, read: () => n };
    };
    const [{ add }, { read }] = [makeCounter(), makeCounter()];
    expect(await refusalOf(() => [add(), read()])).toMatch(/`n`, which `add` uses,[^]*const state/);
  });

  test("a module named at run time", async () => {
    const name = "lodash";
    expect(await refusalOf(() => import(name))).toMatch(/`import` without a literal name/);
  });
});

test("a task fails if it reads what only the driver has, by a name that it builds", async () => {
  vi.stubEnv("SECRET_TOKEN", "hunter2");
  vi.stubGlobal("SECRET_TOKEN", "hunter2");
  onTestFinished(() => void vi.unstubAllEnvs().unstubAllGlobals());
  const sc = await startContext({ env: { GIVEN_TOKEN: "given" }, maxAttempts: 1 });
  const settings = { source: process.env };
  const readers: ((name: string) => unknown)[] = [
    (name) => process.env[`${name}_TOKEN`],
    (name) => settings.source[`${name}_TOKEN`],
    (name) => globalThis.process.env[`${name}_TOKEN`],
    async (name) => (await import("node:process")).env[`${name}_TOKEN`],
  ];
  for (const read of readers) {
    expect(await sc.parallelize(["GIVEN", "UNSET"], 1).map(read).collect()).toEqual(["given", undefined]);
    const { code, message } = await failureOf(sc.parallelize(["SECRET"]).map(read).collect());
    expect([code, message]).toEqual([
      "CANNOT_SEND_FUNCTION",
      expect.stringMatching(/process\.env\.SECRET_TOKEN[^]*env:/),
    ]);
  }
  const typeOfGlobal = (name: string) =>
    sc
      .parallelize([name])
      .map((key) => typeof globalThis[key])
      .first();
  expect([await typeOfGlobal("Map"), await typeOfGlobal("window")]).toEqual(["function", "undefined"]);
  await expect(typeOfGlobal("SECRET_TOKEN")).rejects.toThrow(/read globalThis\.SECRET_TOKEN/);
});

test("a class cannot see two values of one variable in a stage", async () => {
  let k = 0;
  class Scaler {
    static apply(x: number) {
      return x * k;
    }
  }
  let rdd = context().parallelize([1]);
  for (k of [2, 3]) rdd = rdd.map((x) => Scaler.apply(x));
  await expect(rdd.collect()).rejects.toThrow(/The class Scaler reads a variable that was reassigned/);
});

test("a row that cannot travel is named, and the context stays usable", async () => {
  const rdd = context().parallelize([1]);
  await expect(rdd.map(() => ({ items: [{ parse() {} }] })).collect()).rejects.toMatchObject({
    code: "CANNOT_SEND_VALUE",
    message: expect.stringContaining("`row.items[0].parse`: it is a function (parse)"),
  });
  const socket = new Socket();
  class Tied {
    isOpen() {
      return !socket.destroyed;
    }
  }
  const tied = context().parallelize([new Tied()]);
  for (let i = 0; i < 2; i++) await expect(tied.map((row) => row.isOpen()).collect()).rejects.toThrow(/`socket`/);
  expect(await rdd.count()).toBe(1);
});

describe("installed packages", () => {
  let project: string;
  let load: NodeJS.Require;

  beforeAll(async () => {
    project = await realpath(newLocalFolder());
    const files = {
      "node_modules/native/index.js": 'exports.hash = () => require("./hash.node").hash();',
      "node_modules/native/hash.node": "",
      "node_modules/layered/index.js": "exports.where = () => __dirname;",
      "node_modules/wrapper/index.js": 'exports.where = () => [require("layered").where(), __dirname];',
      "node_modules/scaler/index.js": "exports.scale = (rdd, k) => rdd.map((x) => x * k);",
      "node_modules/stores/index.js": "exports.create = (items) => ({ items, add: (x) => items.push(x) });",
      "node_modules/brands/index.js":
        "const BRAND = Symbol(); exports.brand = (x) => ({ [BRAND]: x }); exports.open = (value) => value[BRAND];",
      "branded.js": 'exports.branded = require("brands").brand(7);',
      "store.js": 'exports.store = require("stores").create([0]);',
      "client.js": 'exports.client = require("stores").create([process.env.CLIENT_KEY]);',
      "packages/shared/index.js": "const table = []; exports.add = (x) => table.push(x); exports.all = () => table;",
    };
    writeFiles(files, project);
    await symlink(join(project, "packages/shared"), join(project, "node_modules/shared"));
    load = createRequire(join(project, "main.js"));
  });

  test("a native addon is refused", async () => {
    const { hash } = load("native");
    expect(await refusalOf(() => hash())).toMatch(
      /`hash` .*native addon .*hash\.node[^]*List native in the externalPackages/,
    );
  });

  test("externalPackages are loaded where they are, and the rest are sent", async () => {
    const [layered, wrapper] = [load("layered"), load("wrapper")];
    const sc = await startContext({ externalPackages: ["layered"] });
    const folder = join(project, "node_modules/layered");
    expect(
      await sc
        .parallelize([1])
        .map(() => [layered.where(), ...wrapper.where()])
        .first(),
    ).toEqual([folder, folder, `/flashover-modules${project}/node_modules/wrapper`]);
  });

  test("a package's closure and the object around it share their data, which must be the driver's", async () => {
    const { store } = load("./store.js");
    const run = () =>
      context()
        .parallelize([1], 1)
        .map((x) => (store.add(x), store.items.at(-1)))
        .first();
    expect(await run()).toBe(1);
    store.add("from the driver");
    await expect(run()).rejects.toThrow(/store\.js .* another `store\.items` than the driver has/);
  });

  test("a value keeps the private symbol with which its package marked it", async () => {
    const [{ open }, { branded }] = [load("brands"), load("./branded.js")];
    expect(
      await context()
        .parallelize([1], 1)
        .map(() => open(branded))
        .first(),
    ).toBe(7);
  });

  test("a module that tasks run may not read an environment variable that is not forwarded", async () => {
    vi.stubEnv("CLIENT_KEY", "hunter2");
    onTestFinished(() => void vi.unstubAllEnvs());
    const { client } = load("./client.js");
    const rdd = context()
      .parallelize([1], 1)
      .map((x) => client.add(x));
    await expect(rdd.first()).rejects.toThrow(/read process\.env\.CLIENT_KEY/);
  });

  test("a package that calls Flashover sends its own closures", async () => {
    expect(
      await load("scaler")
        .scale(context().parallelize([2]), 3)
        .collect(),
    ).toEqual([6]);
  });

  test("a workspace package is the user's own code, and takes its state along", async () => {
    const shared = load("shared");
    shared.add("from the driver");
    expect(
      await context()
        .parallelize([1])
        .map(() => shared.all())
        .first(),
    ).toEqual(["from the driver"]);
  });
});
