export const STRING_KERNELS = {};
