import { type CipherGCM, createCipheriv, createDecipheriv, type DecipherGCM, randomBytes } from "node:crypto";

/** Spark puts the initialisation vector before the ciphertext, and GCM's tag after it. */
const MODES: Readonly<Record<string, { padding: string; ivBytes: number; tagBytes: number }>> = {
  ECB: { padding: "PKCS", ivBytes: 0, tagBytes: 0 },
  CBC: { padding: "PKCS", ivBytes: 16, tagBytes: 0 },
  GCM: { padding: "NONE", ivBytes: 12, tagBytes: 16 },
};

function chooseCipher(
  key: Uint8Array,
  modeName: string,
  padding: string,
  aad: Uint8Array,
): { readonly name: string; readonly ivBytes: number; readonly tagBytes: number } {
  const mode = MODES[modeName.toUpperCase()];
  if (![16, 24, 32].includes(key.length)) throw new Error(`An AES key has 16, 24 or 32 bytes, not ${key.length}.`);
  if (!mode || !["DEFAULT", mode.padding].includes(padding.toUpperCase()))
    throw new Error(`AES has no mode ${modeName} with padding ${padding}. Use GCM with NONE, or CBC or ECB with PKCS.`);
  if (aad.length > 0 && mode.tagBytes === 0) throw new Error("Only AES in GCM mode takes additional data.");
  return { name: `aes-${key.length * 8}-${modeName.toLowerCase()}`, ivBytes: mode.ivBytes, tagBytes: mode.tagBytes };
}

export function aesEncrypt(
  input: Uint8Array,
  key: Uint8Array,
  mode: string,
  padding: string,
  givenIv: Uint8Array,
  aad: Uint8Array,
): Uint8Array {
  const { name, ivBytes, tagBytes } = chooseCipher(key, mode, padding, aad);
  const iv = givenIv.length > 0 ? givenIv : randomBytes(ivBytes);
  if (iv.length !== ivBytes)
    throw new Error(`AES in ${mode} mode takes an initialisation vector of ${ivBytes} bytes, not ${iv.length}.`);
  const cipher = createCipheriv(name, key, iv) as CipherGCM;
  if (aad.length > 0) cipher.setAAD(aad);
  return Buffer.concat([iv, cipher.update(input), cipher.final(), ...(tagBytes > 0 ? [cipher.getAuthTag()] : [])]);
}

export function aesDecrypt(
  input: Uint8Array,
  key: Uint8Array,
  mode: string,
  padding: string,
  aad: Uint8Array,
): Uint8Array {
  const { name, ivBytes, tagBytes } = chooseCipher(key, mode, padding, aad);
  const end = input.length - tagBytes;
  if (end < ivBytes) throw new Error(`${input.length} bytes are too few to have been encrypted in ${mode} mode.`);
  if (end === ivBytes && tagBytes === 0) return new Uint8Array();
  try {
    const decipher = createDecipheriv(name, key, input.subarray(0, ivBytes)) as DecipherGCM;
    if (tagBytes > 0) decipher.setAAD(aad).setAuthTag(input.subarray(end));
    return Buffer.concat([decipher.update(input.subarray(ivBytes, end)), decipher.final()]);
  } catch (cause) {
    throw new Error("The bytes cannot be decrypted. Check the key, the mode and any additional data.", { cause });
  }
}

export function tryAesDecrypt(...args: Parameters<typeof aesDecrypt>): Uint8Array | null {
  try {
    return aesDecrypt(...args);
  } catch {
    return null;
  }
}
