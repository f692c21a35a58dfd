// The lock, refusals, injected faults and the names of statuses.
#include <pthread.h>
#include <stdarg.h>

#include "stand_in.h"

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static const char *current_call;

int lock(const char *call) {
  pthread_mutex_lock(&mutex);
  current_call = call;
  return 0;
}

void unlock(__attribute__((unused)) int *locked) {
  if (knob.FAILURE) drop_all_work();
  pthread_mutex_unlock(&mutex);
}

static bool is_due(long long *countdown) { return *countdown > 0 && --*countdown == 0; }

CUresult enter(void) {
  TRY(check_context());
  if (is_due(&knob.FAIL_AT)) {
    knob.FAILURE = CUDA_ERROR_ILLEGAL_ADDRESS;
    drop_all_work();
  }
  return CUDA_SUCCESS;
}

CUresult sticky_error(void) { return (CUresult)knob.FAILURE; }

CUresult injected_shortage(void) {
  return is_due(&knob.OUT_OF_MEMORY_AT) ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

// An error that is not sticky: queued work goes on.
CUresult injected_glitch(void) {
  return is_due(&knob.GLITCH_AT) ? CUDA_ERROR_UNKNOWN : CUDA_SUCCESS;
}

CUresult refuse(CUresult status, const char *format, ...) {
  char why[256];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(why, sizeof why, format, arguments);
  va_end(arguments);
  fprintf(stderr, "CUDA stand-in: %s refused: %s\n", current_call, why);
  knob.REFUSALS++;
  return status;
}

void fail_for_good(CUresult status, const char *why) {
  fprintf(stderr, "CUDA stand-in: a kernel failed: %s\n", why);
  knob.FAILURE = status;
}

CUresult cuGetErrorName(CUresult status, const char **name) {
#define NAME(constant, value) status == constant ? #constant:
  *name = STATUSES(NAME) NULL;
  return *name ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGetErrorString(CUresult status, const char **text) {
  TRY(cuGetErrorName(status, text));
  *text = "reported by the stand-in";
  return CUDA_SUCCESS;
}
