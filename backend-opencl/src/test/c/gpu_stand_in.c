// A libOpenCL.so.1 for tests, which makes the real library's device act as an awkward GPU. It has
// only the OpenCL 1.2 functions that Ferry calls, counts objects, fails calls on request, and ends
// the process if Ferry relies on something that the specification does not promise.
//
// REAL_LIBRARY is the path of the real library. STAND_IN_PLATFORM, in the environment, is the name
// to give the platform. It selects what has been reported of that vendor's driver:
//   Intel...  markers bear the time at which they were queued, and a buffer is in video memory too
//             unless it has Intel's own flag
//   NVIDIA... markers are timed as on Intel, and some boxes within a buffer are refused
//   Apple     clEnqueueFillBuffer writes the wrong bytes
//   AMD...    floats have no denormals, and no exact division; a rect copy with an odd pitch is one
//             transfer for each row
//   CPU       the device keeps its type, and offers shared memory that this library cannot reach

#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 120
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>
#include <dlfcn.h>
#include <pthread.h>
#include <search.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

// How a chosen call fails. The tests know these numbers.
enum Failure {
  REFUSED,     // the call returns the status
  TERMINATED,  // the call succeeds, and only its command's event has the status
  LOST,        // as TERMINATED, but the event runs for ever, and only a wait for it has the status
};

typedef struct {
  const void *handle;
  long references;
  long commands, flushed, awaited;  // of a queue: counts of its commands
  const void *queue;                // of an event: its queue, its place there, and how it ends
  long place;
  bool downloads;
  cl_int status;
  enum Failure failure;
} Object;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *library;
static const char *platform = "Stand-in";
static void *objects;
static long object_count;
static _Atomic long transfer_count, refused_box_count, mirrored_bytes;
static struct {
  char prefix[64];
  long calls_left;
  cl_int status;
  enum Failure failure;
  const char *struck;
} plan;

#define REAL(name) \
  ({ static __typeof__(name) *real; real ? real : (real = dlsym(library, #name)); })
#define LOCKED \
  __attribute__((cleanup(unlock))) pthread_mutex_t *held = (pthread_mutex_lock(&lock), &lock)

static void unlock(pthread_mutex_t **held) { pthread_mutex_unlock(*held); }

static _Noreturn void stop(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  fputs("OpenCL stand-in: ", stderr);
  vfprintf(stderr, format, arguments);
  fputc('\n', stderr);
  _exit(70);
}

__attribute__((constructor)) static void start(void) {
  library = dlopen(REAL_LIBRARY, RTLD_NOW | RTLD_DEEPBIND);
  if (!library) stop("%s", dlerror());
  if (getenv("STAND_IN_PLATFORM")) platform = getenv("STAND_IN_PLATFORM");
}

static bool acts_as(const char *vendor) { return strncmp(platform, vendor, strlen(vendor)) == 0; }

// Controls for tests.

// Fails the nth call from now whose name starts with the prefix.
void stand_in_fail(const char *prefix, long nth, cl_int status, enum Failure failure) {
  LOCKED;
  snprintf(plan.prefix, sizeof plan.prefix, "%s", prefix);
  plan.calls_left = nth;
  plan.status = status;
  plan.failure = failure;
  plan.struck = "";
}

// Cancels the plan, and returns the name of the call that it struck, or "".
const char *stand_in_relent(void) {
  LOCKED;
  plan.calls_left = 0;
  return plan.struck;
}

long stand_in_object_count(void) {
  LOCKED;
  return object_count;
}

long stand_in_transfer_count(void) { return transfer_count; }

long stand_in_refused_box_count(void) { return refused_box_count; }

// Returns how much video memory has been spent on second copies of pinned memory.
long stand_in_mirrored_bytes(void) { return mirrored_bytes; }

// Objects and failures.

static cl_int strike(const char *call, enum Failure failure) {
  LOCKED;
  if (plan.failure != failure || plan.calls_left == 0 ||
      strncmp(call, plan.prefix, strlen(plan.prefix)) != 0 || --plan.calls_left > 0) {
    return CL_SUCCESS;
  }
  plan.struck = call;
  return plan.status;
}

static int by_handle(const void *a, const void *b) {
  const char *left = ((const Object *) a)->handle, *right = ((const Object *) b)->handle;
  return (left > right) - (left < right);
}

static Object *lookup(const void *handle) {
  Object **found = tfind(&(Object){.handle = handle}, &objects, by_handle);
  return found ? *found : NULL;
}

static Object *owned(const char *call, const void *handle) {
  Object *object = lookup(handle);
  if (!object) stop("%s was given %p, to which the caller has no reference", call, handle);
  return object;
}

static Object *adopt(const void *handle) {
  Object *object = calloc(1, sizeof *object);
  *object = (Object){.handle = handle, .references = 1};
  tsearch(object, &objects, by_handle);
  object_count++;
  return object;
}

static void disown(const char *call, const void *handle) {
  LOCKED;
  Object *object = owned(call, handle);
  if (--object->references > 0) return;
  Object *queue = object->downloads ? lookup(object->queue) : NULL;
  if (queue && queue->awaited < object->place) {
    stop("a download was taken for done with no wait, but clGetEventInfo does not synchronise");
  }
  tdelete(object, &objects, by_handle);
  object_count--;
  free(object);
}

// AMD's events do not retain their queue, yet a wait looks into it.
static Object *queue_of(const char *call, const Object *event) {
  Object *queue = lookup(event->queue);
  if (!queue) stop("%s waits for an event whose queue has been released", call);
  return queue;
}

static void check_command(const char *call, cl_command_queue queue, cl_uint count,
                          const cl_event *waits) {
  LOCKED;
  owned(call, queue);
  for (cl_uint i = 0; i < count; i++) {
    Object *event = owned(call, waits[i]), *other = queue_of(call, event);
    if (event->queue != queue && other->flushed < event->place) {
      stop("%s waits for a command of another queue that has not been flushed", call);
    }
  }
}

static void note_command(const char *call, cl_command_queue queue, cl_event *event) {
  if (!event) stop("%s was not asked for its event, so its failure would go unseen", call);
  cl_int terminated = strike(call, TERMINATED), lost = strike(call, LOST);
  LOCKED;
  Object *object = adopt(*event);
  object->queue = queue;
  object->place = ++owned(call, queue)->commands;
  if (strstr(call, "Buffer")) transfer_count++;
  object->downloads = strstr(call, "Read") != NULL;
  object->status = terminated ? terminated : lost;
  object->failure = lost ? LOST : TERMINATED;
}

static cl_int answer(const void *bytes, size_t needed, size_t size, void *value, size_t *size_out) {
  if (value && size < needed) return CL_INVALID_VALUE;
  if (value) memcpy(value, bytes, needed);
  if (size_out) *size_out = needed;
  return CL_SUCCESS;
}

#define REFUSE_IF_PLANNED                         \
  cl_int refusal = strike(__func__, REFUSED);     \
  if (refusal) return refusal

#define FORWARD(name, parameters, ...) \
  cl_int name parameters {             \
    REFUSE_IF_PLANNED;                 \
    return REAL(name)(__VA_ARGS__);    \
  }

#define CREATE(type, name, parameters, ...)                   \
  type name parameters {                                      \
    if ((*status = strike(__func__, REFUSED))) return NULL;   \
    type created = REAL(name)(__VA_ARGS__, status);           \
    LOCKED;                                                   \
    if (created) adopt(created);                              \
    return created;                                           \
  }

// A release that is said to fail still happens, so that what is left is the caller's leak.
#define RELEASE(name, type)                                \
  cl_int name(type handle) {                               \
    disown(__func__, handle);                              \
    cl_int status = REAL(name)(handle);                    \
    return status ? status : strike(__func__, REFUSED);    \
  }

#define WAITS cl_uint count, const cl_event *waits, cl_event *event
#define ENQUEUE(name, parameters, ...) ENQUEUE_IF(true, name, parameters, __VA_ARGS__)
#define ENQUEUE_IF(valid, name, parameters, ...)                \
  cl_int name parameters {                                      \
    check_command(__func__, queue, count, waits);               \
    REFUSE_IF_PLANNED;                                          \
    if (!(valid)) return CL_INVALID_VALUE;                      \
    cl_int status = REAL(name)(__VA_ARGS__, count, waits, event); \
    if (!status) note_command(__func__, queue, event);          \
    return status;                                              \
  }

#define INFO size_t size, void *value, size_t *size_out
#define ANSWER(type, given) answer(&(type){given}, sizeof(type), size, value, size_out)
#define ANSWER_TEXT(text) answer(text, strlen(text) + 1, size, value, size_out)

// Platforms and devices.

#define EXTENSIONS "cl_khr_fp64 cl_khr_priority_hints"

FORWARD(clGetPlatformIDs, (cl_uint room, cl_platform_id *found, cl_uint *count), room, found, count)
FORWARD(clGetDeviceIDs,
        (cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id *found, cl_uint *count),
        id, type, room, found, count)

cl_int clGetPlatformInfo(cl_platform_id id, cl_platform_info name, INFO) {
  REFUSE_IF_PLANNED;
  return name == CL_PLATFORM_NAME ? ANSWER_TEXT(platform)
                                  : REAL(clGetPlatformInfo)(id, name, size, value, size_out);
}

cl_int clGetDeviceInfo(cl_device_id id, cl_device_info name, INFO) {
  REFUSE_IF_PLANNED;
  if (name == CL_DEVICE_NAME) return ANSWER_TEXT("stand-in, not a real GPU");
  if (name == CL_DEVICE_EXTENSIONS) {
    return acts_as("Intel") ? ANSWER_TEXT(EXTENSIONS " cl_intel_mem_force_host_memory")
                            : ANSWER_TEXT(EXTENSIONS);
  }
  if (name == CL_DEVICE_HOST_UNIFIED_MEMORY) return ANSWER(cl_bool, CL_FALSE);
  if (name == CL_DEVICE_SINGLE_FP_CONFIG) {
    cl_device_fp_config exact = CL_FP_DENORM | CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT;
    return ANSWER(cl_device_fp_config, CL_FP_ROUND_TO_NEAREST | (acts_as("AMD") ? 0 : exact));
  }
  if (name == CL_DEVICE_TYPE && !acts_as("CPU")) return ANSWER(cl_device_type, CL_DEVICE_TYPE_GPU);
  return REAL(clGetDeviceInfo)(id, name, size, value, size_out);
}

// Objects.

// The real library refuses Intel's flag, as any other vendor's would.
static cl_mem_flags real_flags(cl_mem_flags flags, size_t size) {
  const cl_mem_flags force_host_memory = 1 << 20;
  if (!acts_as("Intel")) return flags;
  if ((flags & CL_MEM_ALLOC_HOST_PTR) && !(flags & force_host_memory)) mirrored_bytes += size;
  return flags & ~force_host_memory;
}

CREATE(cl_context, clCreateContext,
       (const cl_context_properties *properties, cl_uint count, const cl_device_id *devices,
        void (*notify)(const char *, const void *, size_t, void *), void *data, cl_int *status),
       properties, count, devices, notify, data)
CREATE(cl_command_queue, clCreateCommandQueue,
       (cl_context context, cl_device_id device, cl_command_queue_properties flags, cl_int *status),
       context, device, flags)
CREATE(cl_mem, clCreateBuffer,
       (cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *status), context,
       real_flags(flags, size), size, host)
CREATE(cl_mem, clCreateSubBuffer,
       (cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void *region,
        cl_int *status),
       parent, flags, type, region)
FORWARD(clGetMemObjectInfo, (cl_mem buffer, cl_mem_info name, INFO), buffer, name, size, value,
        size_out)
CREATE(cl_program, clCreateProgramWithSource,
       (cl_context context, cl_uint count, const char **texts, const size_t *sizes, cl_int *status),
       context, count, texts, sizes)
CREATE(cl_kernel, clCreateKernel, (cl_program program, const char *name, cl_int *status), program,
       name)

RELEASE(clReleaseContext, cl_context)
RELEASE(clReleaseCommandQueue, cl_command_queue)
RELEASE(clReleaseMemObject, cl_mem)
RELEASE(clReleaseProgram, cl_program)
RELEASE(clReleaseKernel, cl_kernel)
RELEASE(clReleaseEvent, cl_event)

// Kernels.

// NVIDIA's driver gives other codes than CL_BUILD_PROGRAM_FAILURE for some faults in a source.
cl_int clBuildProgram(cl_program program, cl_uint count, const cl_device_id *devices,
                      const char *options, void (*notify)(cl_program, void *), void *data) {
  REFUSE_IF_PLANNED;
  bool exact = strstr(options, "-cl-fp32-correctly-rounded-divide-sqrt");
  if (exact && acts_as("AMD")) return CL_INVALID_BUILD_OPTIONS;
  if (!exact && !acts_as("AMD")) stop("a program was built with inexact division");
  cl_int status = REAL(clBuildProgram)(program, count, devices, options, notify, data);
  return status == CL_BUILD_PROGRAM_FAILURE ? CL_INVALID_BINARY : status;
}

FORWARD(clGetProgramBuildInfo,
        (cl_program program, cl_device_id device, cl_program_build_info name, INFO), program,
        device, name, size, value, size_out)
FORWARD(clGetKernelWorkGroupInfo,
        (cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name, INFO), kernel,
        device, name, size, value, size_out)
FORWARD(clSetKernelArg, (cl_kernel kernel, cl_uint index, size_t size, const void *value), kernel,
        index, size, value)

// Commands.

ENQUEUE(clEnqueueReadBuffer,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t at, size_t size, void *host,
         WAITS),
        queue, buffer, blocks, at, size, host)
ENQUEUE(clEnqueueWriteBuffer,
        (cl_command_queue queue, cl_mem buffer, cl_bool blocks, size_t at, size_t size,
         const void *host, WAITS),
        queue, buffer, blocks, at, size, host)
ENQUEUE(clEnqueueCopyBuffer,
        (cl_command_queue queue, cl_mem source, cl_mem target, size_t from, size_t to, size_t size,
         WAITS),
        queue, source, target, from, to, size)

#define BOXES                                                                            \
  const size_t *origin, const size_t *other_origin, const size_t *region, size_t row, \
      size_t slice, size_t other_row, size_t other_slice
#define THE_BOXES                                                                       \
  origin, other_origin, count_rows(region, row | slice | other_row | other_slice), row, \
      slice, other_row, other_slice

static const size_t *count_rows(const size_t *region, size_t pitches) {
  if (acts_as("AMD") && pitches % 4) transfer_count += region[1] * region[2] - 1;
  return region;
}

// As NVIDIA, it refuses a box unless the buffer holds the whole pitch of the box's last row.
static bool takes_box(cl_mem buffer, const size_t *origin, const size_t *region, size_t row,
                      size_t slice) {
  size_t size;
  REAL(clGetMemObjectInfo)(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
  size_t end = origin[0] + (origin[1] + region[1]) * row + (origin[2] + region[2] - 1) * slice;
  bool takes = !acts_as("NVIDIA") || end <= size;
  refused_box_count += !takes;
  return takes;
}

ENQUEUE_IF(takes_box(buffer, origin, region, row, slice), clEnqueueReadBufferRect,
           (cl_command_queue queue, cl_mem buffer, cl_bool blocks, BOXES, void *host, WAITS), queue,
           buffer, blocks, THE_BOXES, host)
ENQUEUE_IF(takes_box(buffer, origin, region, row, slice), clEnqueueWriteBufferRect,
           (cl_command_queue queue, cl_mem buffer, cl_bool blocks, BOXES, const void *host, WAITS),
           queue, buffer, blocks, THE_BOXES, host)
ENQUEUE(clEnqueueCopyBufferRect,
        (cl_command_queue queue, cl_mem source, cl_mem target, BOXES, WAITS), queue, source, target,
        THE_BOXES)
ENQUEUE(clEnqueueFillBuffer,
        (cl_command_queue queue, cl_mem buffer, const void *pattern, size_t pattern_size, size_t at,
         size_t size, WAITS),
        queue, buffer, acts_as("Apple") ? "not the pattern given" : pattern, pattern_size, at, size)
ENQUEUE(clEnqueueNDRangeKernel,
        (cl_command_queue queue, cl_kernel kernel, cl_uint rank, const size_t *offsets,
         const size_t *items, const size_t *group, WAITS),
        queue, kernel, rank, offsets, items, group)
ENQUEUE(clEnqueueMarkerWithWaitList, (cl_command_queue queue, WAITS), queue)
ENQUEUE(clEnqueueUnmapMemObject, (cl_command_queue queue, cl_mem buffer, void *host, WAITS), queue,
        buffer, host)

void *clEnqueueMapBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocks, cl_map_flags flags,
                         size_t at, size_t size, WAITS, cl_int *status) {
  check_command(__func__, queue, count, waits);
  if ((*status = strike(__func__, REFUSED))) return NULL;
  // To keep the contents, a driver may give the buffer video memory and download that.
  if (flags != CL_MAP_WRITE_INVALIDATE_REGION) mirrored_bytes += size;
  void *host =
      REAL(clEnqueueMapBuffer)(queue, buffer, blocks, flags, at, size, count, waits, event, status);
  if (!*status) note_command(__func__, queue, event);
  return host;
}

cl_int clFlush(cl_command_queue queue) {
  {
    LOCKED;
    Object *object = owned(__func__, queue);
    object->flushed = object->commands;
  }
  REFUSE_IF_PLANNED;
  return REAL(clFlush)(queue);
}

// Events.

static Object copy_of(const char *call, cl_event event) {
  LOCKED;
  return *owned(call, event);
}

cl_int clRetainEvent(cl_event event) {
  REFUSE_IF_PLANNED;
  LOCKED;
  owned(__func__, event)->references++;
  return REAL(clRetainEvent)(event);
}

// A wait that is said to fail still waits, as the real device goes on using the memory.
cl_int clWaitForEvents(cl_uint count, const cl_event *events) {
  cl_int status = REAL(clWaitForEvents)(count, events);
  for (cl_uint i = 0; i < count; i++) {
    LOCKED;
    Object *event = owned(__func__, events[i]), *queue = queue_of(__func__, event);
    if (queue->awaited < event->place) queue->awaited = event->place;
    if (event->status) {
      status =
          event->failure == LOST ? event->status : CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;
    }
  }
  return status ? status : strike(__func__, REFUSED);
}

cl_int clGetEventInfo(cl_event event, cl_event_info name, INFO) {
  Object object = copy_of(__func__, event);
  REFUSE_IF_PLANNED;
  if (name == CL_EVENT_COMMAND_EXECUTION_STATUS && object.status) {
    return ANSWER(cl_int, object.failure == LOST ? CL_RUNNING : object.status);
  }
  return REAL(clGetEventInfo)(event, name, size, value, size_out);
}

cl_int clGetEventProfilingInfo(cl_event event, cl_profiling_info name, INFO) {
  copy_of(__func__, event);
  REFUSE_IF_PLANNED;
  cl_command_type type;
  REAL(clGetEventInfo)(event, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
  if (type == CL_COMMAND_MARKER && (acts_as("Intel") || acts_as("NVIDIA"))) {
    name = CL_PROFILING_COMMAND_QUEUED;
  }
  return REAL(clGetEventProfilingInfo)(event, name, size, value, size_out);
}
