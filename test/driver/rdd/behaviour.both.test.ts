import { setTimeout as sleep } from "node:timers/promises";
import { describe, expect, test, vi } from "vitest";
import { taskContext } from "flashover";
import { failureOf, newFolder, newLocalFolder, startContext, store, useContext } from "../../support/context.js";

const sc = useContext();
const lastJob = (context = sc()) => context.jobs().at(-1)!;

describe("keys", () => {
  test("compare by value", async () => {
    const keys = [
      { a: 1, b: 2 },
      { b: 2, a: 1 },
      0,
      -0,
      [0],
      [-0],
      NaN,
      NaN,
      1,
      1n,
      "1",
      ["a,b"],
      ["a", "b"],
      new Date(1),
      new Date(1),
    ];
    const counts = await sc()
      .parallelize(keys, 3)
      .map((key) => [key, 1])
      .reduceByKey((a, b) => a + b)
      .collect();
    const twice = [{ a: 1, b: 2 }, 0, [0], NaN, new Date(1)].map((key) => [key, 2]);
    const once = [1, 1n, "1", ["a,b"], ["a", "b"]].map((key) => [key, 1]);
    expect(counts).toHaveLength(10);
    expect(counts).toEqual(expect.arrayContaining([...twice, ...once]));
  });

  test("that cannot be compared are refused without a retry", async () => {
    const error = await failureOf(
      sc()
        .range(0, 1)
        .map(() => [new Set([1]), 1])
        .groupByKey()
        .count(),
    );
    expect(error).toMatchObject({
      code: "INVALID_KEY",
      message: expect.stringContaining("Set(1) { 1 } cannot be compared by value"),
    });
    expect(lastJob().stages[0].tasks[0].attempts).toBe(1);
  });

  test("must come in pairs", async () => {
    const error = await failureOf(
      sc()
        .parallelize(["ab"])
        .reduceByKey((a) => a)
        .count(),
    );
    expect(error.message).toMatch(/needs \[key, value\] pairs, but met 'ab'/);
  });
});

describe("stages", () => {
  test("a reduce combines before it shuffles", async () => {
    await sc()
      .range(0, 10_000, 2)
      .map((x) => [x % 5, 1])
      .reduceByKey((a, b) => a + b)
      .collect();
    expect(lastJob().stages[0].tasks).toMatchObject([
      { rowsIn: 5000, rowsOut: 5 },
      { rowsIn: 5000, rowsOut: 5 },
    ]);
  });

  test("co-partitioned datasets join without another shuffle, and finished shuffles are reused", async () => {
    const side = () =>
      sc()
        .range(0, 100, 2)
        .map((x) => [x % 10, 1])
        .reduceByKey((a, b) => a + b, 3);
    const joined = side()
      .mapValues((n) => n + 1)
      .join(side());
    expect(await joined.lookup(4)).toEqual([[11, 10]]);
    const stagesRun = () =>
      new Set(
        sc()
          .jobs()
          .flatMap((job) => job.stages.map((stage) => stage.id)),
      ).size;
    expect(lastJob().stages).toHaveLength(3);
    const before = stagesRun();
    expect(await joined.count()).toBe(10);
    expect(stagesRun()).toBe(before + 1);
  });

  test("independent stages, and actions awaited together, run at the same time", async () => {
    const watched = { running: 0, most: 0 };
    // No task starts until three are waiting to.
    const invoke = async (send) => {
      watched.most = Math.max(watched.most, ++watched.running);
      await vi.waitFor(() => expect(watched.most).toBe(3), 30_000);
      return send().finally(() => watched.running--);
    };
    const context = await startContext({ concurrency: 3 }, { invoke });
    const pairs = () => context.parallelize([[1, 1]], 1);
    expect(await Promise.all([pairs().join(pairs()).count(), pairs().count()])).toEqual([1, 1]);
  });

  test("small partitions are merged unless their number was asked for, and each is still seen alone", async () => {
    const context = await startContext({ shufflePartitions: 12 });
    const pairs = context.range(0, 100, 2).map((x) => [x, x]);
    expect(await pairs.groupByKey().glom().count()).toBe(12);
    expect(lastJob(context).stages.at(-1)!.tasks.length).toBeLessThan(4);
    await pairs.groupByKey(5).count();
    expect(lastJob(context).stages.at(-1)!.tasks).toHaveLength(5);
  });

  test("a cached dataset is computed once, until it is unpersisted", async () => {
    const random = sc()
      .range(0, 4)
      .map(() => Math.random());
    expect(await random.collect()).not.toEqual(await random.collect());
    const cached = await random.cache().collect();
    expect(await random.map((x) => x).collect()).toEqual(cached);
    expect(await random.unpersist().collect()).not.toEqual(cached);
  });

  test("take stops early, even in an endless generator", async () => {
    const endless = sc()
      .range(0, 4, 4)
      .flatMap(function* (x) {
        for (;;) yield x++;
      });
    expect(await endless.take(3)).toEqual([0, 1, 2]);
  });

  test("a lineage of thousands of steps runs", async () => {
    const increment = (x) => x + 1;
    let rdd = sc().range(0, 2, 1);
    for (let i = 0; i < 3000; i++) rdd = rdd.map(increment);
    expect(await rdd.collect()).toEqual([3000, 3001]);
  });

  test("explain shows the lineage and its exchanges", async () => {
    const pairs = sc()
      .range(0, 4)
      .keyBy((x) => x);
    expect(await pairs.cache().join(pairs.distinct()).explainString()).toMatchInlineSnapshot(`
      "join
      +- Exchange by hash of key, unless already so
         +- keyBy (cached) [1]
         |  +- range
         +- distinct
            +- Exchange by hash of key, unless already so; combined first
               +- keyBy [1], as above"
    `);
  });
});

describe("tasks", () => {
  test("know their stage, partition and attempt", async () => {
    const seen = await sc()
      .range(0, 2, 2)
      .map(() => {
        const { stageId, partition, attempt, signal } = taskContext();
        if (partition === 1 && attempt === 0) throw new Error("once");
        return [stageId, partition, attempt, signal.aborted];
      })
      .collect();
    const { id } = lastJob().stages[0];
    expect(seen).toEqual([
      [id, 0, 0, false],
      [id, 1, 1, false],
    ]);
    expect(() => taskContext()).toThrow(/only inside a task/);
  });

  test("that always throw fail the job with their message and partition, and the context goes on", async () => {
    const error = await failureOf(
      sc()
        .range(0, 3, 3)
        .foreach((x) => {
          if (x === 2) throw new RangeError("no twos");
        }),
    );
    expect(error).toMatchObject({
      name: "FlashoverError",
      code: "TASK_FAILED",
      cause: { name: "RangeError", message: "no twos" },
    });
    expect(error.message).toMatch(/failed 4 times on partition 2: .*no twos/);
    expect(lastJob().status).toBe("failed");
    expect(await sc().range(0, 3).count()).toBe(3);
  });

  test("cannot hide a failure of their input", async () => {
    const broken = sc()
      .range(0, 1)
      .map(() => Promise.reject(new Error("upstream")));
    const swallowed = broken.mapPartitions(async (rows) => [
      await rows[Symbol.asyncIterator]()
        .next()
        .catch(() => "fine"),
    ]);
    expect((await failureOf(swallowed.collect())).message).toMatch(/upstream/);
  });

  test("get the variables in env, for their own context only", async () => {
    const read = (context) =>
      context
        .range(0, 1)
        .map(() => process.env.FLASHOVER_TEST_COLOUR)
        .first();
    expect(await read(await startContext({ env: { FLASHOVER_TEST_COLOUR: "red" } }))).toBe("red");
    expect(await read(sc())).toBeUndefined();
  });

  test("read dates in the driver's time zone", async () => {
    vi.stubEnv("TZ", "Asia/Tokyo");
    const context = await startContext().finally(() => vi.unstubAllEnvs());
    expect(
      await context
        .range(0, 1)
        .map((ms) => new Date(ms).getHours())
        .first(),
    ).toBe(9);
  });

  test("log to the driver's terminal, labelled and bounded", async () => {
    const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
    await sc()
      .range(0, 500, 1)
      .foreach((x) => console.log("row", x));
    const lines = write.mock.calls.map(([text]) => text);
    write.mockRestore();
    expect(lines).toHaveLength(100);
    expect(lines[7]).toMatch(/^\[stage \d+, task 0\] row 7\n$/);
  });
});

describe("limits on calls", () => {
  const spans = (partitions, rows, limits, ms) =>
    sc()
      .range(0, rows, partitions)
      .map(async (x) => {
        const start = Date.now();
        await sleep(x % 2 ? ms : ms * 2);
        return { x, start, end: Date.now() };
      }, limits)
      .collect();
  const mostAtOnce = (calls) =>
    Math.max(...calls.map(({ start }) => calls.filter((call) => call.start <= start && start < call.end).length));

  test("concurrencyPerTask overlaps that many calls, and keeps their order", async () => {
    const calls = await spans(1, 12, { concurrencyPerTask: 4 }, 60);
    expect(calls.map(({ x }) => x)).toEqual([...Array(12).keys()]);
    expect(mostAtOnce(calls)).toBe(4);
  });

  test("maxTasks holds tasks back", async () => {
    expect(mostAtOnce(await spans(4, 4, { maxTasks: 1 }, 40))).toBe(1);
  });

  test("ratePerSecond holds for the whole stage, however short its tasks", async () => {
    const starts = (await spans(6, 12, { ratePerSecond: 20, concurrencyPerTask: 8 }, 0)).map(({ start }) => start);
    // Two tasks at a time make six calls each, at least 100 ms apart.
    expect(Math.max(...starts) - Math.min(...starts)).toBeGreaterThanOrEqual(495);
  });
});

describe("large messages", () => {
  test("50 MB go out in parallelize and come back in collect", async () => {
    const rows = Array.from({ length: 5000 }, (_, i) => String(i).padEnd(10_000, "x"));
    const back = await sc()
      .parallelize(rows)
      .map((row) => row)
      .collect();
    expect(back.length === rows.length && back.every((row, i) => row === rows[i])).toBe(true);
  });

  test("a request and a reply over Lambda's limit go through the store", async () => {
    const sizes = [];
    const invoke = async (send, envelope) => {
      const invocation = await send();
      sizes.push(JSON.stringify(envelope).length, JSON.stringify(invocation.envelope).length);
      return invocation;
    };
    const context = await startContext({}, { invoke });
    const gathered = context.collectionAccumulator<string>();
    const rows = Array.from({ length: 40 }, (_, i) => String(i).padEnd(200_000, "x"));
    await context
      .parallelize(rows, 40)
      .coalesce(1)
      .foreach((row) => gathered.add(row));
    expect(gathered.value.join() === rows.join()).toBe(true);
    expect(Math.max(...sizes)).toBeLessThan(1000);
  });

  test("collect stops at maxResultBytes, and for await does not", async () => {
    const context = await startContext({ maxResultBytes: 100_000 });
    const rows = context.range(0, 3000, 6).map((x) => String(x).padEnd(100));
    expect(await failureOf(rows.collect())).toMatchObject({
      code: "RESULT_TOO_LARGE",
      message: expect.stringContaining("for await"),
    });
    let count = 0;
    for await (const row of rows) expect(Number(row)).toBe(count++);
    expect(count).toBe(3000);
  });
});

describe("text files", () => {
  test.each([
    ["tasks' own", newFolder],
    ["the driver's", newLocalFolder],
  ])("round-trip through %s storage", async (_name, folder) => {
    const path = `${folder()}/out`;
    const lines = Array.from({ length: 3000 }, (_, i) => (i % 100 ? `line ${i} é` : ""));
    expect(await sc().parallelize(lines, 3).saveAsTextFile(path)).toMatchObject({ rows: 3000, files: 3 });
    expect(await store.stat(`${path}/_SUCCESS`)).toBeDefined();
    expect(await sc().textFile(path, 7).collect()).toEqual(lines);
    expect((await sc().wholeTextFiles(path).values().collect()).join("")).toBe(`${lines.join("\n")}\n`);
    expect((await failureOf(sc().range(0, 1).saveAsTextFile(path))).code).toBe("OUTPUT_EXISTS");
  });

  test("hold other rows as JSON, unless that would lose them", async () => {
    const path = `${newFolder()}/out`;
    await sc()
      .parallelize([["a", 1], { b: null }, 5n])
      .saveAsTextFile(path);
    expect(await sc().textFile(path).collect()).toEqual(['["a",1]', '{"b":null}', "5"]);
    const error = await failureOf(
      sc()
        .parallelize([["a", new Set([1])]])
        .saveAsTextFile(path, { mode: "overwrite" }),
    );
    expect(error.message).toMatch(/cannot hold Set/);
    expect(await sc().textFile(path).count()).toBe(3);
  });
});

test("bad arguments are named", async () => {
  expect(() => sc().parallelize([1], 0)).toThrow("`partitions` must be a whole number of at least 1, not 0.");
  expect(() =>
    sc()
      .range(0, 1)
      .map("x" as never),
  ).toThrow("must be a function");
  expect(() =>
    sc()
      .range(0, 1)
      .union([1] as never),
  ).toThrow("an RDD of the same context");
  await expect(sc().range(0, 1).take(-1)).rejects.toMatchObject({ code: "INVALID_ARGUMENT" });
  await expect(startContext({ concurency: 2 } as never)).rejects.toThrow('no option "concurency"');
  await expect(startContext({ maxAttempts: 0 })).rejects.toThrow(
    "`maxAttempts` must be a whole number of at least 1, not 0.",
  );
});

test("a slip in a nested option, a signal or a key is named, and secrets are not", async () => {
  const refusal = (options) => failureOf(startContext(options)).then(({ message }) => message);
  expect(await refusal({ aws: { endpiont: "http://127.0.0.1:9" } })).toMatch(/no option "endpiont".*endpoint/);
  expect(await refusal({ aws: { endpoint: "127.0.0.1:9" } })).toMatch("`endpoint` must be a URL");
  expect(await refusal({ ui: { port: 70_000 } })).toMatch("from 0 to 65535");
  for (const credentials of [async () => "hidden", { secretAccessKey: "hidden" }, "hidden"])
    expect(await refusal({ aws: { credentials } })).toMatch(/^`aws.credentials` must have(?!.*hidden)/s);

  const [one, controller] = [sc().range(0, 1), new AbortController()];
  await expect(one.count({ signal: controller as never })).rejects.toThrow("`signal` must be an AbortSignal");
  await expect(one.count(controller.signal as never)).rejects.toThrow("such as `{ signal }`");
  expect(() => one.sortBy("age" as never)).toThrow("sortBy()'s key");
  expect(() => one.groupBy("age" as never)).toThrow("groupBy()'s argument");
});

test("a comparator is not taken for a key, nor a promise for a total", async () => {
  const numbers = sc().parallelize([3, 1, 2], 3);
  const [compare, addLater] = [(a, b) => a - b, async (a, b) => a + b] as never[];
  expect(() => numbers.sortBy(compare)).toThrow("rather than a comparator");
  await expect(numbers.top(2, compare)).rejects.toThrow("rather than a comparator");
  await expect(numbers.reduce(addLater)).rejects.toThrow("must be synchronous");
  expect(() => numbers.keyBy(() => 0).reduceByKey(addLater)).toThrow("must be synchronous");
});

test("flatMap's function may return the same array each time", async () => {
  const reused = [0];
  for (const fn of [(x) => reused.fill(x), async (x) => reused.fill(x)])
    expect(await sc().range(0, 8, 1).flatMap(fn).collect()).toEqual([0, 1, 2, 3, 4, 5, 6, 7]);
});

test("stop waits for the stage of a for await", async () => {
  const context = await startContext();
  const pending = failureOf(
    context
      .range(0, 1)
      .map(() => sleep(60_000))
      .toLocalIterator()
      .next(),
  );
  await vi.waitUntil(() => context.jobs()[0]?.stages.length, { timeout: 20_000 });
  await sleep(100);
  await context.stop();
  expect(lastJob(context).stages.map(({ status }) => status)).toEqual(["cancelled"]);
  expect(await pending).toMatchObject({ code: "CONTEXT_STOPPED" });
});

test("a stopped context refuses actions", async () => {
  const context = await startContext();
  await context.stop();
  expect((await failureOf(context.range(0, 1).count())).code).toBe("CONTEXT_STOPPED");
});
