import type { Context } from "../../../driver/index.js";

export const lastStages = (sc: Context) => sc.jobs().at(-1)!.stages;
export const lastTasks = (sc: Context) => lastStages(sc).flatMap(({ tasks }) => tasks);
export const total = <T>(items: readonly T[], key: keyof T) => items.reduce((sum, item) => sum + Number(item[key]), 0);

/** Runs a DataFrame, and returns its rows as arrays along with its final plan. */
export async function run(frame): Promise<{ rows: unknown[][]; plan: string }> {
  const rows = (await frame.collect()).map((row) => Object.values(row));
  return { rows, plan: await frame.explainString() };
}

export const shufflesIn = (plan: string) => plan.match(/Exchange hashpartitioning/g)?.length ?? 0;
