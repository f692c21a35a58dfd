// One kernel of a user's. host_compiler.c defines the two macros.
#include "device_code.h"

extern "C" HostKernel stand_in_kernel;

// Only a kernel that shuffles instantiates this, and pays for fibers.
template <class T> static bool ferry_shuffles = stand_in_kernel.has_barriers = true;

// For whole warps. It traps if the other lane has left, or is not at the same shuffle.
template <class T> T __shfl_sync(unsigned mask, T value, int lane) {
  static_assert(sizeof value <= sizeof(long long));
  if (!ferry_shuffles<T> || mask != ~0u) stand_in_trap();
  long long bits = 0;
  memcpy(&bits, &value, sizeof value);
  bits = stand_in_shuffle(bits, lane);
  memcpy(&value, &bits, sizeof value);
  return value;
}

#include FERRY_SOURCE

HostKernel stand_in_kernel = FERRY_HOST_KERNEL(FERRY_ENTRY);
