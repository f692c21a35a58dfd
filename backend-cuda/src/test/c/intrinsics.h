// CUDA's built-in functions that the host's C library lacks. NVRTC has checked each call's types.
#pragma once

#include <math.h>

#include <type_traits>

inline float __int_as_float(int bits) { return __builtin_bit_cast(float, bits); }
inline float __uint_as_float(unsigned bits) { return __builtin_bit_cast(float, bits); }
inline int __float_as_int(float x) { return __builtin_bit_cast(int, x); }
inline unsigned __float_as_uint(float x) { return __builtin_bit_cast(unsigned, x); }
inline double __longlong_as_double(long long bits) { return __builtin_bit_cast(double, bits); }
inline long long __double_as_longlong(double x) { return __builtin_bit_cast(long long, x); }

inline int __clz(int x) { return x ? __builtin_clz(x) : 32; }
inline int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
inline int __ffs(int x) { return __builtin_ffs(x); }
inline int __ffsll(long long x) { return __builtin_ffsll(x); }
inline int __popc(unsigned x) { return __builtin_popcount(x); }
inline int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
inline unsigned long long __brevll(unsigned long long x) {
  unsigned long long reversed = 0;
  for (int bit = 0; bit < 64; bit++) reversed = reversed << 1 | (x >> bit & 1);
  return reversed;
}
inline unsigned __brev(unsigned x) { return __brevll(x) >> 32; }

inline int __mulhi(int a, int b) { return (long long)a * b >> 32; }
inline unsigned __umulhi(unsigned a, unsigned b) { return (unsigned long long)a * b >> 32; }
inline long long __mul64hi(long long a, long long b) { return (__int128)a * b >> 64; }
inline unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}

// A NaN loses to a number.
template <class A, class B, class T = decltype(A() + B())> T min(A a, B b) {
  return (T)b < (T)a || a != a ? b : a;
}
template <class A, class B, class T = decltype(A() + B())> T max(A a, B b) {
  return (T)a < (T)b || a != a ? b : a;
}
inline float rsqrtf(float x) { return 1 / sqrtf(x); }
inline float rsqrt(float x) { return rsqrtf(x); }
inline double rsqrt(double x) { return 1 / sqrt(x); }
inline float exp10(float x) { return exp10f(x); }

// One thread runs at a time, so every update is atomic and every write is seen.
inline void __threadfence() {}
inline void __threadfence_block() {}

#define ATOMIC(name, update)                                                                       \
  template <class T> T name(T *address, std::common_type_t<T> value) {                             \
    T old = *address;                                                                              \
    *address = update;                                                                             \
    return old;                                                                                    \
  }
// Atomic sums wrap around.
template <class T> using Wrapping = std::conditional_t<std::is_integral_v<T>, unsigned long long, T>;
ATOMIC(atomicAdd, (Wrapping<T>)old + (Wrapping<T>)value)
ATOMIC(atomicSub, (Wrapping<T>)old - (Wrapping<T>)value)
ATOMIC(atomicMin, min(old, value))
ATOMIC(atomicMax, max(old, value))
ATOMIC(atomicAnd, old & value)
ATOMIC(atomicOr, old | value)
ATOMIC(atomicXor, old ^ value)
ATOMIC(atomicExch, value)
#undef ATOMIC

template <class T>
T atomicCAS(T *address, std::common_type_t<T> expected, std::common_type_t<T> value) {
  T old = *address;
  if (old == expected) *address = value;
  return old;
}
