// What the driver and a kernel compiled for the host know of each other.
#pragma once

#include <stdbool.h>

#define MAX_PARAMETERS 40

typedef struct {
  unsigned x, y, z;
} Dim;

typedef struct {
  Dim thread, block, block_size, grid_size;
} Position;

typedef struct {
  unsigned size;
  unsigned pointee_alignment; // 0 unless it is a pointer
  bool writes;
} Parameter;

typedef struct {
  const char *name;
  void (*run_thread)(void **values);
  bool has_barriers;
  unsigned parameter_count;
  Parameter parameters[MAX_PARAMETERS];
} HostKernel;

#ifdef __cplusplus
extern "C" {
#endif
extern Position stand_in_position;
extern const HostKernel built_in_kernels[]; // ends with a null name
void stand_in_barrier(void);
long long stand_in_shuffle(long long bits, int lane);
void stand_in_trap(void);
int stand_in_printf(const char *format, ...);
#ifdef __cplusplus
}
#endif
