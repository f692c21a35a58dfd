// What OpenCL C, CUDA and plain C spell differently. Plain C needs the built-ins of GCC or Clang.

#if defined(__OPENCL_VERSION__) || defined(__OPENCL_C_VERSION__)
#define JAVA_OPENCL 1
#elif defined(__CUDACC__) || defined(__CUDACC_RTC__)
#define JAVA_CUDA 1
#endif

#if JAVA_OPENCL
#define JAVA_GLOBAL __global
#define JAVA_TABLE const
#else
#define JAVA_GLOBAL
#define JAVA_TABLE static const
#endif

#if JAVA_OPENCL
#define JAVA_FLOAT_BITS(a) as_uint(a)
#define JAVA_FLOAT(a) as_float((uint32_t) (a))
#define JAVA_DOUBLE_BITS(a) as_ulong(a)
#define JAVA_DOUBLE(a) as_double((uint64_t) (a))
#elif JAVA_CUDA
#define JAVA_FLOAT_BITS(a) __float_as_uint(a)
#define JAVA_FLOAT(a) __uint_as_float((uint32_t) (a))
#define JAVA_DOUBLE_BITS(a) ((uint64_t) __double_as_longlong(a))
#define JAVA_DOUBLE(a) __longlong_as_double((int64_t) (a))
#else
#define JAVA_PUN(from, to, a) ({ union { from x; to y; } pun = {(from) (a)}; pun.y; })
#define JAVA_FLOAT_BITS(a) JAVA_PUN(float, uint32_t, a)
#define JAVA_FLOAT(a) JAVA_PUN(uint32_t, float, a)
#define JAVA_DOUBLE_BITS(a) JAVA_PUN(double, uint64_t, a)
#define JAVA_DOUBLE(a) JAVA_PUN(uint64_t, double, a)
#endif

#if JAVA_OPENCL
#define JAVA_MATH_FLOAT(name) name
#define JAVA_MATH_DOUBLE(name) name
#elif JAVA_CUDA
#define JAVA_MATH_FLOAT(name) name##f
#define JAVA_MATH_DOUBLE(name) name
#else
#define JAVA_MATH_FLOAT(name) __builtin_##name##f
#define JAVA_MATH_DOUBLE(name) __builtin_##name
#endif

#if JAVA_OPENCL || JAVA_CUDA
#define JAVA_DEVICE_RSQRT_FLOAT(r, a) r = JAVA_MATH_FLOAT(rsqrt)(a)
#define JAVA_DEVICE_RSQRT_DOUBLE(r, a) r = rsqrt(a)
#else
#define JAVA_DEVICE_RSQRT_FLOAT(r, a) r = 1 / __builtin_sqrtf(a)
#define JAVA_DEVICE_RSQRT_DOUBLE(r, a) r = 1 / __builtin_sqrt(a)
#endif

#if JAVA_OPENCL
#define JAVA_ZEROS_INT(a) ((int32_t) clz((uint32_t) (a)))
#define JAVA_ZEROS_LONG(a) ((int32_t) clz((uint64_t) (a)))
#define JAVA_ONES_INT(a) ((int32_t) popcount((uint32_t) (a)))
#define JAVA_ONES_LONG(a) ((int32_t) popcount((uint64_t) (a)))
#elif JAVA_CUDA
#define JAVA_ZEROS_INT(a) __clz((int32_t) (a))
#define JAVA_ZEROS_LONG(a) __clzll((int64_t) (a))
#define JAVA_ONES_INT(a) __popc((uint32_t) (a))
#define JAVA_ONES_LONG(a) __popcll((uint64_t) (a))
#else
#define JAVA_ZEROS_INT(a) ((a) == 0 ? 32 : __builtin_clz((uint32_t) (a)))
#define JAVA_ZEROS_LONG(a) ((a) == 0 ? 64 : __builtin_clzll((uint64_t) (a)))
#define JAVA_ONES_INT(a) __builtin_popcount((uint32_t) (a))
#define JAVA_ONES_LONG(a) __builtin_popcountll((uint64_t) (a))
#endif

// Raises an unsigned word to at least a, atomically, and gives what it was.
#if JAVA_OPENCL
#define JAVA_RAISE(p, a) atomic_max(p, a)
#elif JAVA_CUDA
#define JAVA_RAISE(p, a) atomicMax(p, a)
#else
#define JAVA_RAISE(p, a) ({ \
  uint32_t was = __atomic_load_n(p, __ATOMIC_RELAXED); \
  while (was < a && !__atomic_compare_exchange_n(p, &was, a, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) {} \
  was; })
#endif

#if JAVA_OPENCL
#define JAVA_ATOMIC_ADD_INT(p, a) atomic_add((JAVA_GLOBAL uint32_t *) (p), (uint32_t) (a))
#elif JAVA_CUDA
#define JAVA_ATOMIC_ADD_INT(p, a) atomicAdd((uint32_t *) (p), (uint32_t) (a))
#else
#define JAVA_ATOMIC_ADD_INT(p, a) __atomic_fetch_add((uint32_t *) (p), (uint32_t) (a), __ATOMIC_RELAXED)
#endif

// Each addition that wraps the low half carries for itself, so the halves are right in the end.
#if JAVA_OPENCL && defined(cl_khr_int64_base_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#define JAVA_ATOMIC_ADD_LONG(p, a) atom_add((JAVA_GLOBAL uint64_t *) (p), (uint64_t) (a))
#elif JAVA_OPENCL
#ifdef __ENDIAN_LITTLE__
#define JAVA_LOW_HALF 0
#else
#define JAVA_LOW_HALF 1
#endif
#define JAVA_ATOMIC_ADD_LONG(p, a) { \
  JAVA_GLOBAL uint32_t *halves = (JAVA_GLOBAL uint32_t *) (p); \
  uint32_t low = (uint32_t) (a), high = (uint32_t) ((uint64_t) (a) >> 32); \
  high += JAVA_ATOMIC_ADD_INT(halves + JAVA_LOW_HALF, low) > ~low; \
  if (high != 0) JAVA_ATOMIC_ADD_INT(halves + 1 - JAVA_LOW_HALF, high); }
#elif JAVA_CUDA
#define JAVA_ATOMIC_ADD_LONG(p, a) atomicAdd((unsigned long long *) (p), (unsigned long long) (a))
#else
#define JAVA_ATOMIC_ADD_LONG(p, a) __atomic_fetch_add((uint64_t *) (p), (uint64_t) (a), __ATOMIC_RELAXED)
#endif
