import { pack } from "../../function/protocol/codec/message-pack.js";
import { encodeRows, reviveRows, unpackRows, writeRows } from "../../function/protocol/codec/rows.js";
import type { BroadcastData } from "../../function/protocol/codec/shipment.js";
import { FlashoverError } from "../../function/protocol/errors.js";
import { formatBytes } from "../../function/protocol/format-bytes.js";
import { mapStacks } from "./map-stack.js";
import { Parcels } from "./parcels.js";
import type { Shipper, ShipperOptions } from "./shipper.js";

/** While a container decodes a broadcast it holds the bytes, the graph and the value. */
const BROADCAST_SHARE_OF_MEMORY = 1 / 3;

export function createShipper(options: ShipperOptions): Shipper {
  const parcels = new Parcels(options);
  const { identities } = parcels;
  const decode = (bytes: Uint8Array): unknown[] => reviveRows(unpackRows(bytes), identities);
  return {
    capture: (value) => parcels.capture(value),
    encode: (rows) => encodeRows(rows, identities),
    decode,
    storeClasses: () => parcels.storeClasses(),

    snapshot(value) {
      const { memoryBytes } = options.settings.executor;
      let heapBytes = 0;
      const graph = writeRows([value], identities, "value", (moreBytes) => {
        heapBytes += moreBytes;
        if (heapBytes > memoryBytes * BROADCAST_SHARE_OF_MEMORY) throw tooLarge(memoryBytes);
      });
      return pack({ graph, heapBytes } satisfies BroadcastData);
    },

    restore({ message, encoded }) {
      try {
        const [thrown] = decode(encoded);
        mapStacks(thrown);
        return thrown;
      } catch (error) {
        return new Error(message, { cause: error });
      }
    },
  };
}

function tooLarge(memoryBytes: number): FlashoverError {
  return new FlashoverError(
    "BROADCAST_TOO_LARGE",
    `This broadcast would take more than ${formatBytes(memoryBytes * BROADCAST_SHARE_OF_MEMORY)} in each container, ` +
      `a third of the ${formatBytes(memoryBytes)} that one has.\n` +
      "Make the data a dataset and join with it, or give the function more memory.",
  );
}
