// One key holds 90% of a million rows. A plain shuffle sends them all to one task; here are two ways out.
import { broadcast, createContext, type ContextOptions } from "flashover";

const orders = Array.from({ length: 1e6 }, (_, i) => [i % 10 < 9 ? 0 : 1 + (Math.floor(i / 10) % 99), i]);
const categories = Array.from({ length: 100 }, (_, i) => [i, `category_${i % 10}`]);

// Left alone, Flashover would broadcast a table this small without being asked.
const PLAIN: ContextOptions = { adaptive: false, broadcastThresholdBytes: 0, shufflePartitions: 8 };

async function join(title: string, options: ContextOptions, { isHinted = false } = {}): Promise<void> {
  const sc = await createContext({ ...options, appName: `Skew: ${title}` });
  const big = sc.createDataFrame(orders, ["id", "amount"]);
  const small = sc.createDataFrame(categories, ["id", "category"]);
  const joined = big.join(isHinted ? broadcast(small) : small, "id");
  // The checksum is the same for the same rows, in any order.
  const [result] = await joined
    .selectExpr("count(*) AS count", "sum((id + 1) * amount + length(category)) AS checksum")
    .collect();

  const { stages } = sc.jobs().at(-1)!;
  console.log(`${title}: ${String(result!.count)} rows, checksum ${String(result!.checksum)}`);
  for (const { key, share } of stages.flatMap((stage) => stage.hotKeys).filter((hot) => hot.share > 0.5)) {
    console.log(`  key ${String(key)} holds ${Math.round(share * 100)}% of the rows`);
  }
  for (const { id, rowsIn } of stages.find((stage) => stage.name.includes("Join"))!.tasks) {
    const bar = "#".repeat(Math.round(rowsIn / 20_000));
    console.log(`  task ${String(id).padEnd(2)} ${rowsIn.toLocaleString("en-US").padStart(7)} rows ${bar}`);
  }
  await sc.stop();
}

await join("plain shuffle", PLAIN);
await join("broadcast", PLAIN, { isHinted: true });
await join("adaptive", { ...PLAIN, adaptive: true });
