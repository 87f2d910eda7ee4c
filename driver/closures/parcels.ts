import { resolve } from "node:path";
import { pack } from "../../function/protocol/codec/message-pack.js";
import { lazyLocation, type RefusedShipment } from "../../function/protocol/codec/shipment.js";
import { FlashoverError } from "../../function/protocol/errors.js";
import type { ParcelRef } from "../../function/protocol/parcel.js";
import type { Location } from "../../function/storage/object-store.js";
import { callSite } from "../call-site.js";
import { once } from "../once.js";
import { Bindings } from "./bindings.js";
import { CaptureWarnings } from "./capture-warnings.js";
import { DriverIdentities } from "./driver-identities.js";
import { adoptCaller } from "./modules/file-owner.js";
import { ModuleStore } from "./modules/module-store.js";
import type { Surroundings } from "./shipment-rules.js";
import type { BroadcastStandIn, Capture, ShipperOptions } from "./shipper.js";
import { type BoundValue, writeShipment } from "./write-shipment.js";

/** What else a task will load when it opens a shipment. */
interface Needs {
  readonly broadcasts: ReadonlySet<BroadcastStandIn>;
  readonly lazies: ReadonlySet<string>;
}

interface KnownClass {
  readonly type: object;
  /** The user's call that first met it. */
  readonly site: string;
  isNew: boolean;
}

/** Stores captures, and the classes, lazy values and broadcasts that they reach. */
export class Parcels {
  readonly identities = new DriverIdentities((id, type) =>
    this.#classes.set(id, { type, site: adoptedSite(), isNew: true }),
  );
  readonly #options: ShipperOptions;
  readonly #around: Surroundings;
  readonly #modules: ModuleStore;
  readonly #warnings = new CaptureWarnings();
  readonly #classes = new Map<string, KnownClass>();
  readonly #lazies = new Map<string, () => Promise<Needs>>();
  /** The bound values of captures that have not been stored. A lazy value's builder never is, as a parcel. */
  readonly #bound = new WeakMap<Capture, BoundValue>();
  readonly #lazyIds = new WeakMap<Capture, string>();

  constructor(options: ShipperOptions) {
    const { settings, scratch, onAwsUse } = options;
    this.#options = options;
    this.#modules = new ModuleStore(settings, scratch, onAwsUse);
    this.#around = { settings, identities: this.identities, lazyIdOf: (build) => this.#lazyIdOf(build) };
  }

  capture(value: unknown): Capture {
    const store = once(async () => {
      const { bytes, needs } = await this.#write(this.#bound.get(capture)!);
      const parcel = { location: await this.#options.scratch.put("parcels", bytes) };
      this.#bound.delete(capture);
      return { parcel, needs };
    });
    const capture: Capture = {
      parcel: async (): Promise<ParcelRef> => {
        const { parcel, needs } = await store();
        await this.#provide(needs);
        return parcel;
      },
    };
    this.#bound.set(capture, bind(value, adoptedSite()));
    return capture;
  }

  async storeClasses(): Promise<Location | undefined> {
    const { scratch } = this.#options;
    const locations = new Map<string, Location>();
    // Writing a class can add others to the end of the map.
    for (const [id, known] of this.#classes)
      locations.set(id, await scratch.put("classes", await this.#writeClass(known)));
    return locations.size === 0 ? undefined : scratch.put("classes", pack(locations));
  }

  /** A class that cannot be sent fails its first stage. After that it fails only the tasks that meet its instances. */
  async #writeClass(known: KnownClass): Promise<Uint8Array> {
    const { type, site, isNew } = known;
    known.isNew = false;
    try {
      const { bytes, needs } = await this.#write(bind(type, site));
      await this.#provide(needs);
      return bytes;
    } catch (error) {
      if (isNew || !(error instanceof FlashoverError)) throw error;
      return pack({ refusal: error.message, code: error.code } satisfies RefusedShipment);
    }
  }

  async #write(bound: BoundValue): Promise<{ bytes: Uint8Array; needs: Needs }> {
    const { shipment, met } = await writeShipment(bound, this.#around, this.#modules);
    const bytes = pack(shipment);
    this.#warnings.check(bound.site, met.functions, bytes.length);
    return { bytes, needs: { broadcasts: met.broadcasts, lazies: met.lazies } };
  }

  /** Stores all that is needed, at any remove. Lazy values may need each other. */
  async #provide(needs: Needs): Promise<void> {
    const seen = new Set<string>();
    const visit = async ({ broadcasts, lazies }: Needs): Promise<void> => {
      const fresh = [...lazies].filter((id) => !seen.has(id) && seen.add(id));
      await Promise.all([
        ...[...broadcasts].map((broadcast) =>
          broadcast.location.startsWith(`${this.#options.scratch.folder}/`) ? broadcast.store() : refuseOtherContext(),
        ),
        ...fresh.map(async (id) => visit(await this.#lazies.get(id)!())),
      ]);
    };
    await visit(needs);
  }

  #lazyIdOf(build: Capture): string {
    let id = this.#lazyIds.get(build);
    if (id === undefined) {
      this.#lazyIds.set(build, (id = `lazy-${this.#lazies.size}`));
      this.#defineLazy(id, this.#bound.get(build) ?? refuseOtherContext());
    }
    return id;
  }

  #defineLazy(id: string, bound: BoundValue): void {
    const { store, scratch } = this.#options;
    const write = once(async () => {
      const { bytes, needs } = await this.#write(bound);
      await store.write(lazyLocation(scratch.folder, id), bytes);
      return needs;
    });
    this.#lazies.set(id, write);
  }
}

function refuseOtherContext(): never {
  throw new FlashoverError(
    "INVALID_ARGUMENT",
    "A function captures a lazy value or a broadcast that belongs to another context.\nCreate it with this one.",
  );
}

function adoptedSite(): string {
  const site = callSite();
  adoptCaller(resolve(site));
  return site;
}

function bind(value: unknown, site: string): BoundValue {
  return { value, bindings: new Bindings(value), site };
}
