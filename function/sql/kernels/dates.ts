export const DATE_KERNELS = {};
