import { namesOfKind } from "../protocol/codec/graph.js";
import { unpack } from "../protocol/codec/message-pack.js";
import { encodeRows, reviveRows, unpackRows } from "../protocol/codec/rows.js";
import {
  lazyLocation,
  type ModuleSet,
  OWN_ERROR_ID,
  type RefusedShipment,
  type Shipment,
} from "../protocol/codec/shipment.js";
import { FlashoverError } from "../protocol/errors.js";
import type { ParcelRef } from "../protocol/parcel.js";
import { loadBroadcast, type LoadedBroadcast } from "../shared-variables/load-broadcast.js";
import { TaskLazy } from "../shared-variables/task-lazy.js";
import type { Location } from "../storage/object-store.js";
import type { OperatorPass, TaskResources, Unpacker } from "../task.js";
import { Realm } from "./realm.js";
import { reviveShipment } from "./revive-shipment.js";

/** An unpacked shipment takes about this many times its stored size. */
const UNPACKED_RATIO = 4;

/** The broadcasts and lazy values that are waiting for the load in hand, and so cannot be waited for in turn. */
type Waiting = readonly string[];

export function createUnpacker(resources: TaskResources): Unpacker {
  return new TaskUnpacker(resources);
}

class TaskUnpacker implements Unpacker {
  readonly #resources: TaskResources;
  readonly #realm: Realm;
  readonly #handles = new Map<string, object>();
  readonly #broadcasts = new Map<Location, Promise<LoadedBroadcast>>();
  /** The classes that have had their statics and variables set afresh for this task. */
  readonly #readyClasses = new Set([OWN_ERROR_ID]);
  readonly #fingerprints = new Map<string, string>();

  constructor(resources: TaskResources) {
    this.#resources = resources;
    this.#realm = Realm.of(resources);
  }

  open({ location }: ParcelRef, pass?: OperatorPass): Promise<unknown> {
    return this.#open(location, [], { pass });
  }

  runOnce({ location }: ParcelRef): Promise<void> {
    return this.#realm.once(location, async () => void (await this.#call(location, [])));
  }

  encode(rows: readonly unknown[], areKeyed?: boolean): Uint8Array {
    return encodeRows(rows, this.#realm, areKeyed);
  }

  async decode(bytes: Uint8Array): Promise<unknown[]> {
    const packed = unpackRows(bytes);
    if ("graph" in packed) await this.#prepareClasses(namesOfKind(packed.graph, "classId"), []);
    return reviveRows(packed, this.#realm);
  }

  async #call(location: Location, waiting: Waiting): Promise<unknown> {
    return ((await this.#open(location, waiting)) as () => unknown)();
  }

  async #open(location: Location, waiting: Waiting, operator?: { readonly pass?: OperatorPass }): Promise<unknown> {
    const shipment = await this.#fetch(location);
    const broadcasts = namesOfKind(shipment.graph, "broadcast");
    const loads = [
      ...shipment.modules.map((modules) => this.#loadModules(modules)),
      ...broadcasts.map((broadcast) => this.#loadBroadcast(broadcast, waiting)),
    ];
    // A load that outlived a failed task would hand its failure to the next task that asked for the same thing.
    await Promise.allSettled(loads);
    await Promise.all(loads);
    for (const id of namesOfKind(shipment.graph, "lazy")) await this.#buildLazy(id, waiting);
    return reviveShipment(shipment, {
      realm: this.#realm,
      handles: this.#handles,
      pass: operator?.pass,
      claimClass: (id, name, fingerprint) => {
        if (operator) this.#checkAgreement(id, name, fingerprint);
        else if (this.#readyClasses.has(id)) return false;
        // A class that names the broadcast which holds its instances is set up again once that has loaded.
        if (broadcasts.every((broadcast) => this.#handles.has(broadcast))) this.#readyClasses.add(id);
        return true;
      },
    });
  }

  async #fetch(location: Location): Promise<Shipment> {
    const stored = await this.#readCached<Shipment | RefusedShipment>(location);
    if ("refusal" in stored) throw new FlashoverError(stored.code, stored.refusal);
    return stored;
  }

  async #loadModules(location: Location): Promise<void> {
    const { store } = this.#resources;
    await this.#realm.once(location, async () =>
      this.#realm.modules.add(unpack<ModuleSet>(await store.read(location))),
    );
  }

  async #loadBroadcast(location: Location, waiting: Waiting): Promise<void> {
    if (waiting.includes(location)) return;
    const prepare = (ids: readonly string[]): Promise<void> => this.#prepareClasses(ids, [...waiting, location]);
    const loading = this.#broadcasts.get(location) ?? loadBroadcast(location, this.#resources, this.#realm, prepare);
    this.#broadcasts.set(location, loading);
    const { broadcast, classIds } = await loading;
    this.#handles.set(location, broadcast);
    await prepare(classIds);
  }

  async #buildLazy(id: string, waiting: Waiting): Promise<void> {
    const lazy = await this.#realm.once(id, () => Promise.resolve(new TaskLazy()));
    this.#handles.set(id, lazy);
    if (waiting.includes(id)) return;
    const location = lazyLocation(this.#resources.scratch, id);
    await this.#realm.once(location, async () => lazy.settle(await this.#call(location, [...waiting, id])));
  }

  async #prepareClasses(ids: readonly string[], waiting: Waiting): Promise<void> {
    for (const id of ids) {
      if (this.#readyClasses.has(id)) continue;
      const index = await this.#readCached<ReadonlyMap<string, Location>>(this.#resources.classes!);
      await this.#open(index.get(id)!, waiting);
    }
  }

  #readCached<T>(location: Location): Promise<T> {
    const { cache, store } = this.#resources;
    return cache.get(location, async () => {
      const bytes = await store.read(location);
      return { value: unpack<T>(bytes), sizeBytes: bytes.length * UNPACKED_RATIO };
    });
  }

  /** A container has one copy of a class, so the operators of a task cannot each give it their own variables. */
  #checkAgreement(id: string, name: string, fingerprint: string): void {
    if ((this.#fingerprints.get(id) ?? fingerprint) === fingerprint)
      return void this.#fingerprints.set(id, fingerprint);
    throw new FlashoverError(
      "CANNOT_SEND_FUNCTION",
      `The class ${name} reads a variable that was reassigned between two transformations of one stage.\n` +
        "Pass the value to its constructor or method instead.",
    );
  }
}
