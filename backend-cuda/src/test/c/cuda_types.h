// The part of the driver API's binary interface that the stand-in needs, so that it builds with no
// toolkit. With -DWITH_CUDA_H the compiler checks every entry point against NVIDIA's header instead.
#pragma once

#include <stddef.h>

#define STATUSES(X)                                                                                \
  X(CUDA_SUCCESS, 0)                                                                               \
  X(CUDA_ERROR_INVALID_VALUE, 1)                                                                   \
  X(CUDA_ERROR_OUT_OF_MEMORY, 2)                                                                   \
  X(CUDA_ERROR_NOT_INITIALIZED, 3)                                                                 \
  X(CUDA_ERROR_DEVICE_UNAVAILABLE, 46)                                                             \
  X(CUDA_ERROR_NO_DEVICE, 100)                                                                     \
  X(CUDA_ERROR_INVALID_DEVICE, 101)                                                                \
  X(CUDA_ERROR_INVALID_IMAGE, 200)                                                                 \
  X(CUDA_ERROR_INVALID_CONTEXT, 201)                                                               \
  X(CUDA_ERROR_NO_BINARY_FOR_GPU, 209)                                                             \
  X(CUDA_ERROR_PEER_ACCESS_UNSUPPORTED, 217)                                                       \
  X(CUDA_ERROR_UNSUPPORTED_PTX_VERSION, 222)                                                       \
  X(CUDA_ERROR_INVALID_HANDLE, 400)                                                                \
  X(CUDA_ERROR_NOT_FOUND, 500)                                                                     \
  X(CUDA_ERROR_NOT_READY, 600)                                                                     \
  X(CUDA_ERROR_ILLEGAL_ADDRESS, 700)                                                               \
  X(CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED, 704)                                                   \
  X(CUDA_ERROR_CONTEXT_IS_DESTROYED, 709)                                                          \
  X(CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED, 712)                                                \
  X(CUDA_ERROR_HOST_MEMORY_NOT_REGISTERED, 713)                                                    \
  X(CUDA_ERROR_MISALIGNED_ADDRESS, 716)                                                            \
  X(CUDA_ERROR_LAUNCH_FAILED, 719)                                                                 \
  X(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, 900)                                                    \
  X(CUDA_ERROR_STREAM_CAPTURE_INVALIDATED, 901)                                                    \
  X(CUDA_ERROR_UNKNOWN, 999)

#define CONSTANTS(X)                                                                               \
  X(CU_MEMORYTYPE_HOST, 1)                                                                         \
  X(CU_MEMORYTYPE_DEVICE, 2)                                                                       \
  X(CU_MEMORYTYPE_UNIFIED, 4)                                                                      \
  X(CU_POINTER_ATTRIBUTE_CONTEXT, 1)                                                               \
  X(CU_POINTER_ATTRIBUTE_MEMORY_TYPE, 2)                                                           \
  X(CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, 9)                                                        \
  X(CU_POINTER_ATTRIBUTE_RANGE_START_ADDR, 11)                                                     \
  X(CU_POINTER_ATTRIBUTE_RANGE_SIZE, 12)                                                           \
  X(CU_STREAM_NON_BLOCKING, 1)                                                                     \
  X(CU_EVENT_BLOCKING_SYNC, 1)                                                                     \
  X(CU_EVENT_DISABLE_TIMING, 2)                                                                    \
  X(CU_STREAM_CAPTURE_MODE_GLOBAL, 0)                                                              \
  X(CU_STREAM_CAPTURE_MODE_RELAXED, 2)                                                             \
  X(CU_COMPUTEMODE_PROHIBITED, 2)                                                                  \
  X(CU_COMPUTEMODE_EXCLUSIVE_PROCESS, 3)                                                           \
  X(CU_DEVICE_ATTRIBUTE_MAX_PITCH, 11)                                                             \
  X(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 16)                                                  \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, 20)                                                          \
  X(CU_DEVICE_ATTRIBUTE_UNIFIED_ADDRESSING, 41)                                                    \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, 75)                                              \
  X(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, 76)

#ifdef WITH_CUDA_H

#include <cuda.h>
#define CHECK(name, value) _Static_assert(name == value, #name);
STATUSES(CHECK)
CONSTANTS(CHECK)

#else

#define DECLARE(name, value) name = value,
typedef enum { STATUSES(DECLARE) } CUresult;
enum { CONSTANTS(DECLARE) };

typedef int CUdevice, CUdevice_attribute, CUmemorytype, CUpointer_attribute, CUstreamCaptureMode;
typedef unsigned long long CUdeviceptr;
typedef struct CUuuid CUuuid;
typedef void *CUcontext, *CUstream, *CUevent, *CUmodule, *CUfunction;
typedef void *CUgraph, *CUgraphNode, *CUgraphExec;

typedef struct {
  CUfunction func;
  unsigned gridDimX, gridDimY, gridDimZ, blockDimX, blockDimY, blockDimZ, sharedMemBytes;
  void **kernelParams, **extra, *kern;
  CUcontext ctx;
} CUDA_KERNEL_NODE_PARAMS;

typedef struct {
  CUdeviceptr dst;
  size_t pitch;
  unsigned value, elementSize;
  size_t width, height;
} CUDA_MEMSET_NODE_PARAMS;

typedef struct {
  size_t srcXInBytes, srcY;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  void *srcArray;
  size_t srcPitch, dstXInBytes, dstY;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  void *dstArray;
  size_t dstPitch, WidthInBytes, Height;
} CUDA_MEMCPY2D;

typedef struct {
  size_t srcXInBytes, srcY, srcZ, srcLOD;
  CUmemorytype srcMemoryType;
  const void *srcHost;
  CUdeviceptr srcDevice;
  void *srcArray, *reserved0;
  size_t srcPitch, srcHeight, dstXInBytes, dstY, dstZ, dstLOD;
  CUmemorytype dstMemoryType;
  void *dstHost;
  CUdeviceptr dstDevice;
  void *dstArray, *reserved1;
  size_t dstPitch, dstHeight, WidthInBytes, Height, Depth;
} CUDA_MEMCPY3D;

#endif

_Static_assert(sizeof(CUDA_MEMCPY2D) == 128 && sizeof(CUDA_MEMCPY3D) == 200, "layout");
_Static_assert(sizeof(CUDA_KERNEL_NODE_PARAMS) == 72 &&
                   offsetof(CUDA_KERNEL_NODE_PARAMS, kernelParams) == 40,
               "layout");
_Static_assert(sizeof(CUDA_MEMSET_NODE_PARAMS) == 40 &&
                   offsetof(CUDA_MEMSET_NODE_PARAMS, elementSize) == 20,
               "layout");
