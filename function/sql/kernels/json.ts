export const JSON_KERNELS = {};
