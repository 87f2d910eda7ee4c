export const NUMBER_KERNELS = {};
