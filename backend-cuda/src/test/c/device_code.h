// Lets g++ compile CUDA C for the host, and describes a kernel's parameters from its signature.
#pragma once

#include <math.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>

#include <type_traits>
#include <utility>

#include "host_kernel.h"
#include "intrinsics.h"

#define __CUDACC__ 1
#define __CUDACC_RTC__ 1
#define __CUDA_ARCH__ 900
#define __global__
#define __device__
#define __constant__
#define __noinline__ __attribute__((noinline))
#define __forceinline__ inline
#define __shared__ static // one block runs at a time
#define __syncthreads stand_in_barrier
#define __trap stand_in_trap
#define printf stand_in_printf
#define threadIdx stand_in_position.thread
#define blockIdx stand_in_position.block
#define blockDim stand_in_position.block_size
#define gridDim stand_in_position.grid_size

struct alignas(8) float2 {
  float x, y;
};
struct alignas(16) double2 {
  double x, y;
};

inline float2 make_float2(float x, float y) { return {x, y}; }
inline double2 make_double2(double x, double y) { return {x, y}; }

namespace ferry_host {

template <class T> constexpr Parameter parameter = {sizeof(T), 0, false};
template <class T> constexpr Parameter parameter<T *> = {8, alignof(T), !std::is_const_v<T>};

template <class... Types, size_t... indices>
void call(void (*kernel)(Types...), [[maybe_unused]] void **values,
          std::index_sequence<indices...>) {
  kernel(*static_cast<Types *>(values[indices])...);
}

template <auto kernel, size_t count> void run_thread(void **values) {
  call(kernel, values, std::make_index_sequence<count>());
}

template <auto kernel, class... Types>
constexpr HostKernel describe(const char *name, bool has_barriers, void (*)(Types...)) {
  constexpr unsigned count = sizeof...(Types);
  return {name, run_thread<kernel, count>, has_barriers, count, {parameter<Types>...}};
}

} // namespace ferry_host

#define FERRY_HOST_KERNEL(name) ferry_host::describe<name>(#name, false, name)
#define FERRY_HOST_KERNEL_WITH_BARRIERS(name) ferry_host::describe<name>(#name, true, name)
