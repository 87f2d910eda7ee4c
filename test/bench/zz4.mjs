import { col, createContext, F } from "flashover";
import { execSync } from "child_process";
const sc = await createContext({ backend: "local", concurrency: 1, ui: false, progress: false, history: false });
for (let i = 0; i < 3; i++)
  await sc.read
    .parquet("/tmp/s16/perf/small.parquet")
    .limit(5 + i * 9000)
    .collect();
console.log(
  execSync(`for p in $(pgrep -P ${process.pid} node); do ls -l /proc/$p/fd | grep flashover; done; true`) + "",
  "|",
);
const df = sc.createDataFrame([{ t: "a" }]);
for (const c of [col("t").cast("int"), col("t").rlike("(")])
  await df
    .select(c)
    .collect()
    .catch((e) => console.log(e.code, e.message));
await sc.stop();
