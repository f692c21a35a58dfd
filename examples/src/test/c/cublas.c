/*
 * A stand-in for the five cuBLAS functions that the example calls, for use on the stand-in CUDA
 * driver. It moves the operands through the handle's stream and computes on the host, so a wrong
 * stream, context, address or stride shows. It says nothing about NVIDIA's library.
 */
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

/* Compile with `-include cublas_v2.h` to check the functions against NVIDIA's declarations. */
#ifndef CUBLAS_VER_MAJOR
typedef struct CUstream_st *cudaStream_t;
typedef struct cublasContext *cublasHandle_t;
typedef int cublasStatus_t, cublasOperation_t;
#endif

enum { SUCCESS = 0, NOT_INITIALIZED = 1, INVALID_VALUE = 7, EXECUTION_FAILED = 13 };

int cuCtxGetCurrent(void **context);
int cuMemHostAlloc(void **host, size_t bytes, unsigned flags);
int cuMemFreeHost(void *host);
int cuMemcpyDtoHAsync_v2(void *target, uint64_t source, size_t bytes, cudaStream_t stream);
int cuMemcpyHtoDAsync_v2(uint64_t target, const void *source, size_t bytes, cudaStream_t stream);
int cuStreamSynchronize(cudaStream_t stream);

struct cublasContext {
  void *context;
  cudaStream_t stream;
};

static int created, destroyed;

int handlesCreated(void) { return created; }

int handlesDestroyed(void) { return destroyed; }

static void *currentContext(void) {
  void *context = NULL;
  return cuCtxGetCurrent(&context) ? NULL : context;
}

/* Returns a pinned copy of `count` floats of device memory, or NULL. */
static float *fetch(cublasHandle_t handle, const float *source, size_t count) {
  void *copy;
  size_t bytes = count * sizeof(float);
  if (cuMemHostAlloc(&copy, bytes, 0)) return NULL;
  if (cuMemcpyDtoHAsync_v2(copy, (uintptr_t)source, bytes, handle->stream) ||
      cuStreamSynchronize(handle->stream)) {
    cuMemFreeHost(copy);
    return NULL;
  }
  return copy;
}

static int store(cublasHandle_t handle, const float *copy, float *target, size_t count) {
  return cuMemcpyHtoDAsync_v2((uintptr_t)target, copy, count * sizeof(float), handle->stream) ||
         cuStreamSynchronize(handle->stream);
}

static void release(float *copy) {
  if (copy) cuMemFreeHost(copy);
}

/* The number of elements from the first of a column-major matrix to its last. */
static size_t span(int rows, int columns, int leading) {
  return (size_t)(columns - 1) * leading + rows;
}

cublasStatus_t cublasCreate_v2(cublasHandle_t *handle) {
  if (!currentContext() || !(*handle = calloc(1, sizeof **handle))) return NOT_INITIALIZED;
  (*handle)->context = currentContext();
  created++;
  return SUCCESS;
}

cublasStatus_t cublasDestroy_v2(cublasHandle_t handle) {
  if (handle->context != currentContext()) return NOT_INITIALIZED;
  free(handle);
  destroyed++;
  return SUCCESS;
}

cublasStatus_t cublasSetStream_v2(cublasHandle_t handle, cudaStream_t stream) {
  handle->stream = stream;
  return SUCCESS;
}

cublasStatus_t cublasSaxpy_v2(cublasHandle_t handle, int n, const float *alpha, const float *x,
                              int incx, float *y, int incy) {
  if (handle->context != currentContext()) return NOT_INITIALIZED;
  if (!handle->stream || n < 1 || incx < 1 || incy < 1) return INVALID_VALUE;
  float *xs = fetch(handle, x, span(1, n, incx)), *ys = fetch(handle, y, span(1, n, incy));
  for (size_t i = 0; xs && ys && i < (size_t)n; i++) ys[i * incy] += *alpha * xs[i * incx];
  int failed = !xs || !ys || store(handle, ys, y, span(1, n, incy));
  release(xs);
  release(ys);
  return failed ? EXECUTION_FAILED : SUCCESS;
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t transa,
                              cublasOperation_t transb, int m, int n, int k, const float *alpha,
                              const float *a, int lda, const float *b, int ldb, const float *beta,
                              float *c, int ldc) {
  if (handle->context != currentContext()) return NOT_INITIALIZED;
  if (!handle->stream || transa || transb || m < 1 || n < 1 || k < 1) return INVALID_VALUE;
  if (lda < m || ldb < k || ldc < m) return INVALID_VALUE;
  float *as = fetch(handle, a, span(m, k, lda)), *bs = fetch(handle, b, span(k, n, ldb));
  float *cs = fetch(handle, c, span(m, n, ldc));
  for (size_t column = 0; as && bs && cs && column < (size_t)n; column++) {
    for (size_t row = 0; row < (size_t)m; row++) {
      float sum = 0, *cell = &cs[row + column * ldc];
      for (size_t i = 0; i < (size_t)k; i++) sum += as[row + i * lda] * bs[i + column * ldb];
      *cell = *alpha * sum + (*beta == 0 ? 0 : *beta * *cell);
    }
  }
  int failed = !as || !bs || !cs || store(handle, cs, c, span(m, n, ldc));
  release(as);
  release(bs);
  release(cs);
  return failed ? EXECUTION_FAILED : SUCCESS;
}
