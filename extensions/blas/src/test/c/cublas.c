/*
 * A stand-in for the cuBLAS functions that Ferry calls, for use on the stand-in CUDA driver. It
 * moves the operands through the handle's stream and computes on the host, so a wrong stream,
 * context, address or stride shows. It refuses what NVIDIA's library reports as an illegal value.
 */
#include <complex.h>
#include <stdatomic.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SUCCESS = 0, NOT_INITIALIZED = 1, ALLOC_FAILED = 3, INVALID_VALUE = 7, FAILED = 13 };
enum { OP_N, OP_T, OP_C };
enum { PEDANTIC_MATH = 2 };

int cuCtxGetCurrent(void **context);
int cuMemHostAlloc(void **host, size_t bytes, unsigned flags);
int cuMemFreeHost(void *host);
int cuMemcpyDtoHAsync_v2(void *target, uint64_t source, size_t bytes, void *stream);
int cuMemcpyHtoDAsync_v2(uint64_t target, const void *source, size_t bytes, void *stream);
int cuStreamSynchronize(void *stream);

/* Tests read and set these. */
atomic_int version = 130100, created, destroyed, stream_changes, slow_products;
atomic_int shortages, next_status;

typedef struct {
  void *context, *stream;
  int math;
  atomic_flag is_busy;
} Handle;

typedef enum { S, D, C, Z } Type;

static const size_t BYTES[] = {4, 8, 8, 16};

/* Column-major matrices on the device, and a copy of the one that is being worked on. */
typedef struct {
  uintptr_t address;
  int op, leading;
  long long stride;
  char *copy;
} Matrix;

static void *current_context(void) {
  void *context = NULL;
  return cuCtxGetCurrent(&context) ? NULL : context;
}

static double complex get(Type type, const void *elements, size_t at) {
  switch (type) {
    case S: return ((const float *)elements)[at];
    case D: return ((const double *)elements)[at];
    case C: return ((const float complex *)elements)[at];
    default: return ((const double complex *)elements)[at];
  }
}

static void set(Type type, void *elements, size_t at, double complex value) {
  switch (type) {
    case S: ((float *)elements)[at] = creal(value); break;
    case D: ((double *)elements)[at] = creal(value); break;
    case C: ((float complex *)elements)[at] = value; break;
    default: ((double complex *)elements)[at] = value;
  }
}

/* Keeps the ten bits that a tensor core does. */
static float tf32(float value) {
  uint32_t bits;
  memcpy(&bits, &value, sizeof bits);
  bits &= ~0x1FFFu;
  memcpy(&value, &bits, sizeof bits);
  return value;
}

/* As in cuBLAS 13.1 with NVIDIA_TF32_OVERRIDE=1, only the pedantic mode keeps a float's bits. */
static double complex operand(Handle *handle, Type type, Matrix *matrix, size_t row, size_t column) {
  size_t at = matrix->op == OP_N ? row + column * matrix->leading : column + row * matrix->leading;
  double complex value = get(type, matrix->copy, at);
  if ((type == S || type == C) && (handle->math & 15) != PEDANTIC_MATH) {
    value = CMPLX(tf32(creal(value)), tf32(cimag(value)));
  }
  return matrix->op == OP_C ? conj(value) : value;
}

static int fetch(Handle *handle, Type type, Matrix *matrix, int index, int rows, int columns) {
  size_t lines = matrix->op == OP_N ? columns : rows, length = matrix->op == OP_N ? rows : columns;
  size_t bytes = ((lines - 1) * matrix->leading + length) * BYTES[type];
  uint64_t first = matrix->address + index * matrix->stride * BYTES[type];
  return (!matrix->copy && cuMemHostAlloc((void **)&matrix->copy, bytes, 0)) ||
         cuMemcpyDtoHAsync_v2(matrix->copy, first, bytes, handle->stream);
}

static int is_legal(Type type, Matrix *matrix, int rows, int columns) {
  return matrix->op >= OP_N && matrix->op <= OP_C && matrix->address % BYTES[type] == 0 &&
         matrix->leading >= (matrix->op == OP_N ? rows : columns);
}

static int multiply(Handle *handle, Type type, int count, int m, int n, int k, const void *alpha,
                    Matrix a, Matrix b, const void *beta, Matrix c) {
  if (handle->context != current_context()) return NOT_INITIALIZED;
  int injected = atomic_exchange(&next_status, 0);
  if (injected) return injected;
  if (!handle->stream || count < 1 || m < 1 || n < 1 || k < 1 || !is_legal(type, &a, m, k) ||
      !is_legal(type, &b, k, n) || !is_legal(type, &c, m, n)) {
    fprintf(stderr, "cuBLAS stand-in: a parameter had an illegal value\n");
    return INVALID_VALUE;
  }
  if (atomic_flag_test_and_set(&handle->is_busy)) return FAILED;
  /* The pedantic mode costs doubles a quarter of their speed on an H200, and gains them nothing. */
  slow_products += (type == D || type == Z) && (handle->math & 15) == PEDANTIC_MATH;
  double complex scale = get(type, alpha, 0), keep = get(type, beta, 0);
  int failed = 0;
  for (int p = 0; p < count && !failed; p++) {
    failed = fetch(handle, type, &a, p, m, k) || fetch(handle, type, &b, p, k, n) ||
             fetch(handle, type, &c, p, m, n) || cuStreamSynchronize(handle->stream);
    for (size_t j = 0; j < (size_t)n && !failed; j++) {
      for (size_t i = 0; i < (size_t)m; i++) {
        double complex sum = 0;
        for (size_t l = 0; l < (size_t)k; l++) {
          sum += operand(handle, type, &a, i, l) * operand(handle, type, &b, l, j);
        }
        size_t at = i + j * c.leading;
        set(type, c.copy, at, scale * sum + (keep == 0 ? 0 : keep * get(type, c.copy, at)));
      }
      size_t column = j * c.leading * BYTES[type];
      failed = cuMemcpyHtoDAsync_v2(c.address + p * c.stride * BYTES[type] + column, c.copy + column,
                                    m * BYTES[type], handle->stream);
    }
    failed |= cuStreamSynchronize(handle->stream);
  }
  char *copies[] = {a.copy, b.copy, c.copy};
  for (int i = 0; i < 3; i++) {
    if (copies[i]) cuMemFreeHost(copies[i]);
  }
  atomic_flag_clear(&handle->is_busy);
  return failed ? FAILED : SUCCESS;
}

/* A vector is the transpose of a matrix with one row, so gemv works out y' = x' a'. */
static int multiply_vector(Handle *handle, Type type, int m, int n, const void *alpha, Matrix a,
                           Matrix x, const void *beta, uintptr_t y, int increment) {
  int rows = a.op == OP_N ? m : n, depth = a.op == OP_N ? n : m;
  if (increment == 1) {
    return multiply(handle, type, 1, rows, 1, depth, alpha, a, x, beta, (Matrix){y, OP_N, rows});
  }
  if (a.leading < m || increment < 1) return INVALID_VALUE;
  a.stride = a.op == OP_N ? 1 : a.leading;
  return multiply(handle, type, rows, 1, 1, depth, alpha, a, x, beta,
                  (Matrix){y, OP_N, 1, increment});
}

#define ROUTINES(T)                                                                                \
  int cublas##T##gemmStridedBatched(Handle *handle, int op_a, int op_b, int m, int n, int k,       \
                                    const void *alpha, uintptr_t a, int lda, long long stride_a,   \
                                    uintptr_t b, int ldb, long long stride_b, const void *beta,    \
                                    uintptr_t c, int ldc, long long stride_c, int count) {         \
    return multiply(handle, T, count, m, n, k, alpha, (Matrix){a, op_a, lda, stride_a},            \
                    (Matrix){b, op_b, ldb, stride_b}, beta, (Matrix){c, OP_N, ldc, stride_c});     \
  }                                                                                                \
  int cublas##T##gemm_v2(Handle *handle, int op_a, int op_b, int m, int n, int k,                  \
                         const void *alpha, uintptr_t a, int lda, uintptr_t b, int ldb,            \
                         const void *beta, uintptr_t c, int ldc) {                                 \
    return multiply(handle, T, 1, m, n, k, alpha, (Matrix){a, op_a, lda}, (Matrix){b, op_b, ldb},  \
                    beta, (Matrix){c, OP_N, ldc});                                                 \
  }                                                                                                \
  int cublas##T##gemv_v2(Handle *handle, int op, int m, int n, const void *alpha, uintptr_t a,     \
                         int lda, uintptr_t x, int step_x, const void *beta, uintptr_t y,          \
                         int step_y) {                                                             \
    return multiply_vector(handle, T, m, n, alpha, (Matrix){a, op, lda},                           \
                           (Matrix){x, OP_T, step_x}, beta, y, step_y);                            \
  }

ROUTINES(S)
ROUTINES(D)
ROUTINES(C)
ROUTINES(Z)

int cublasGetProperty(int which, int *value) {
  *value = which == 0 ? version / 10000 : which == 1 ? version / 100 % 100 : version % 100;
  return SUCCESS;
}

const char *cublasGetStatusName(int status) {
  switch (status) {
    case NOT_INITIALIZED: return "CUBLAS_STATUS_NOT_INITIALIZED";
    case ALLOC_FAILED: return "CUBLAS_STATUS_ALLOC_FAILED";
    case INVALID_VALUE: return "CUBLAS_STATUS_INVALID_VALUE";
    default: return "CUBLAS_STATUS_EXECUTION_FAILED";
  }
}

int cublasCreate_v2(Handle **handle) {
  if (shortages > 0) {
    shortages--;
    return ALLOC_FAILED;
  }
  if (!current_context() || !(*handle = calloc(1, sizeof **handle))) return NOT_INITIALIZED;
  (*handle)->context = current_context();
  created++;
  return SUCCESS;
}

int cublasDestroy_v2(Handle *handle) {
  if (handle->context != current_context()) return NOT_INITIALIZED;
  free(handle);
  destroyed++;
  return SUCCESS;
}

int cublasSetStream_v2(Handle *handle, void *stream) {
  if (handle->stream) stream_changes++;
  handle->stream = stream;
  return SUCCESS;
}

int cublasSetMathMode(Handle *handle, int mode) {
  handle->math = mode;
  return SUCCESS;
}
