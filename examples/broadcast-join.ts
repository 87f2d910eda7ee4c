// Joins a million rows with a hundred. The small table is copied to the tasks, so the large one never moves.
import { broadcast, createContext } from "flashover";

const sc = await createContext({ appName: "Data skew example" });
const big = sc.createDataFrame(
  Array.from({ length: 1e6 }, (_, i) => [i, `value_${i}`]),
  ["id", "data"],
);
const small = sc.createDataFrame(
  Array.from({ length: 100 }, (_, i) => [i, `category_${i % 10}`]),
  ["id", "category"],
);
console.log(`The small table is ${await small.sizeInBytes()} bytes.`);

const joined = big.join(broadcast(small), "id");
await joined.explain();
console.log(`Joined rows: ${await joined.count()}`); // `npx flashover ui` shows the run afterwards.

const tasks = sc.jobs().flatMap((job) => job.stages.flatMap((stage) => stage.tasks));
console.log(`Shuffled bytes: ${tasks.reduce((total, task) => total + task.shuffleWriteBytes, 0)}`);
await sc.stop();
