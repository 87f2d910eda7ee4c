export const COLLECTION_KERNELS = {};
