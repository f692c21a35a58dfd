// The backend's own kernels, from the same source as their PTX.
#include "device_code.h"

#include "strided.cu"

#define OF_SIZE(bytes)                                                                             \
  FERRY_HOST_KERNEL(ferry_copy_##bytes), FERRY_HOST_KERNEL(ferry_fill_##bytes),                    \
      FERRY_HOST_KERNEL_WITH_BARRIERS(ferry_transpose_##bytes)

const HostKernel built_in_kernels[] = {OF_SIZE(1), OF_SIZE(2),  OF_SIZE(4),
                                       OF_SIZE(8), OF_SIZE(16), {}};
