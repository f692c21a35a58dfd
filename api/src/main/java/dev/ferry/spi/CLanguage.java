package dev.ferry.spi;

import java.util.List;

/** How each kernel language spells what the dialect is built from. */
enum CLanguage {
  OPENCL,
  CUDA;

  /** Returns what every source starts with. {@code ferry_c_real} is the widest floating type. */
  String prelude() {
    return switch (this) {
      case OPENCL ->
          """
          #pragma OPENCL FP_CONTRACT OFF
          #ifdef cl_khr_fp64
          #pragma OPENCL EXTENSION cl_khr_fp64 : enable
          typedef double ferry_c_real;
          #else
          typedef float ferry_c_real;
          #endif
          typedef char int8_t;
          typedef uchar uint8_t;
          typedef short int16_t;
          typedef ushort uint16_t;
          typedef int int32_t;
          typedef uint uint32_t;
          typedef long int64_t;
          typedef ulong uint64_t;
          #define FERRY_C_FUNCTION static inline __attribute__((overloadable))
          #define FERRY_C_TYPE __typeof__
          """;
      case CUDA ->
          """
          typedef double ferry_c_real;
          typedef signed char int8_t;
          typedef unsigned char uint8_t, uchar;
          typedef short int16_t;
          typedef unsigned short uint16_t, ushort;
          typedef int int32_t;
          typedef unsigned int uint32_t, uint;
          #ifdef __LP64__
          typedef long int64_t, intptr_t;
          typedef unsigned long uint64_t, uintptr_t, ulong;
          #else
          typedef long long int64_t, intptr_t;
          typedef unsigned long long uint64_t, uintptr_t, ulong;
          #endif
          #define __global
          #define FERRY_C_FUNCTION __device__ __forceinline__
          #define FERRY_C_TYPE decltype
          """;
    };
  }

  /** Returns what comes before the item function's name. */
  String itemFunction() {
    return this == OPENCL ? "void" : "static __device__ __forceinline__ void";
  }

  /** Returns what comes before the type of a pointer into an array. */
  String arraySpace() {
    return this == OPENCL ? "global " : "";
  }

  /** Returns the signed types that an argument can have once it is promoted. */
  List<String> signedTypes() {
    return this == OPENCL ? List.of("int", "long") : List.of("int", "long", "long long");
  }
}
