// One kernel of a user's. host_compiler.c defines the two macros.
#include "device_code.h"

#include FERRY_SOURCE

extern "C" const HostKernel stand_in_kernel = FERRY_HOST_KERNEL(FERRY_ENTRY);
