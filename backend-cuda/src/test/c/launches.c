// Kernel launches. As on a GPU, a bad pointer is found only when the kernel runs, and is sticky.
#include "stand_in.h"

#define MAX_BLOCK_THREADS 1024

typedef struct {
  const HostKernel *kernel;
  Dim grid_size, block_size;
  CUresult fault;
  void *values[MAX_PARAMETERS];
  _Alignas(16) char storage[];
} Launch;

static size_t slot_size(const Parameter *parameter) { return (parameter->size + 15) / 16 * 16; }

static void run_launch(Work *work) {
  Launch *launch = work->data;
  if (launch->fault) {
    fail_for_good(launch->fault, "it was given a wild or misaligned pointer");
  } else if (!run_grid(launch->kernel, launch->grid_size, launch->block_size, launch->values)) {
    fail_for_good(CUDA_ERROR_LAUNCH_FAILED, "it trapped");
  }
  for (unsigned a = 1; a < work->access_count; a++) {
    Memory *memory = (Memory *)work->accesses[a].object;
    if (!memory->is_registered && !margins_intact(memory->bytes, memory->object.size))
      fail_for_good(CUDA_ERROR_ILLEGAL_ADDRESS, "it wrote outside an allocation");
  }
}

// Turns a device address into the address of its backing. The kernel may touch all that follows it.
static CUresult translate(const Parameter *parameter, uint64_t *value, Work *work) {
  Memory *memory = object_at(*value);
  if (!memory) memory = object_at(*value - 1); // an empty array may start at the very end
  if (!memory || memory->object.kind > PINNED_MEMORY ||
      (memory->object.kind == DEVICE_MEMORY && !try_access(memory->object.context)))
    return CUDA_ERROR_ILLEGAL_ADDRESS;
  if (*value % parameter->pointee_alignment) return CUDA_ERROR_MISALIGNED_ADDRESS;
  uint64_t offset = *value - memory->object.address;
  *value = (uint64_t)(memory->bytes + offset);
  work->accesses[work->access_count++] = (Access){&memory->object, memory->bytes + offset,
                                                  memory->object.size - offset, parameter->writes};
  return CUDA_SUCCESS;
}

static Work *capture(const Function *function, void **values) {
  const HostKernel *kernel = function->kernel;
  size_t size = sizeof(Launch);
  for (unsigned p = 0; p < kernel->parameter_count; p++) size += slot_size(&kernel->parameters[p]);
  Work *work = new_work(run_launch, size, 1 + kernel->parameter_count);
  work->accesses[0].object = function->module;
  work->access_count = 1;
  Launch *launch = work->data;
  launch->kernel = kernel;
  char *slot = launch->storage;
  for (unsigned p = 0; p < kernel->parameter_count; p++) {
    const Parameter *parameter = &kernel->parameters[p];
    launch->values[p] = memcpy(slot, values[p], parameter->size);
    if (parameter->pointee_alignment && !launch->fault)
      launch->fault = translate(parameter, (uint64_t *)slot, work);
    slot += slot_size(parameter);
  }
  return work;
}

// A launch may find that its threads' stacks need more device memory, which the context then keeps.
static CUresult reserve_stacks(void) {
  Context *context = current_context();
  if ((uint64_t)knob.STACK_BYTES <= context->stack_bytes) return CUDA_SUCCESS;
  TRY(take_device_bytes(context, knob.STACK_BYTES - context->stack_bytes));
  context->stack_bytes = knob.STACK_BYTES;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream_handle, void **values, void **extra) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  Function *function;
  Stream *stream;
  TRY(find_object(FUNCTION, handle, &function));
  TRY(find_stream(stream_handle, &stream));
  REQUIRE(grid_x > 0 && grid_x <= INT32_MAX && block_x > 0 && block_x <= MAX_BLOCK_THREADS,
          INVALID_VALUE, "%u blocks of %u threads are out of range", grid_x, block_x);
  REQUIRE(grid_y == 1 && grid_z == 1 && block_y == 1 && block_z == 1 && !shared_bytes && !extra,
          INVALID_VALUE, "only one-dimensional launches with plain parameters are modelled");
  REQUIRE(values || !function->kernel->parameter_count, INVALID_VALUE, "the parameters are missing");
  TRY(injected_shortage());
  TRY(reserve_stacks());
  Work *work = capture(function, values);
  Launch *launch = work->data;
  launch->grid_size = (Dim){grid_x, 1, 1};
  launch->block_size = (Dim){block_x, 1, 1};
  knob.LAUNCHES++;
  knob.TILED_LAUNCHES += function->kernel->has_barriers;
  return submit(stream, work);
}
