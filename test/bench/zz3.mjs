import { col, createContext, F } from "flashover";
const sc = await createContext({ backend: "local", concurrency: 2, ui: false, progress: false, history: false });
const ids=()=>sc.createDataFrame(Array.from({ length: 100 }, (_, id) => ({ id, v: id })));
const K={chain:(df,i)=>df.withColumn(`c${i}`, col(i ? `c${i - 1}` : "id").plus(1)),flat:(df,i)=>df.withColumn(`c${i}`, col("id").plus(i)),
 twice:(df,i)=>{const c=col(i ? `c${i - 1}` : "id");return df.withColumn(`c${i}`, F.when(c.gt(50),c.minus(7)).otherwise(c.plus(3)))}};
await ids().filter(col("id").gt(1)).explainString();await ids().collect();
for(const k of process.argv[2].split(","))for(const n of process.argv[3].split(",").map(Number)){let t=performance.now(),c=process.cpuUsage();globalThis.mark?.("START "+k+n);let df=ids();for(let i=0;i<n;i++)df=K[k](df,i);globalThis.mark?.("built");await df.explainString();globalThis.mark?.("END");const t1=performance.now(),u=process.cpuUsage(c);if(!process.env.NORUN)await df.collect();console.log(k,n,"plan",t1-t|0,"cpu",(u.user+u.system)/1000|0,"collect",performance.now()-t1|0)}
await sc.stop();
