// Kernel launches. As on a GPU, a bad pointer is found only when the kernel runs, and is sticky.
#include "stand_in.h"

#define MAX_BLOCK_THREADS 1024
#define MAX_PARAMETER_BYTES 4096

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
CUresult reserve_stacks(void) {
  Context *context = current_context();
  if ((uint64_t)knob.STACK_BYTES <= context->stack_bytes) return CUDA_SUCCESS;
  TRY(take_device_bytes(context, knob.STACK_BYTES - context->stack_bytes));
  context->stack_bytes = knob.STACK_BYTES;
  return CUDA_SUCCESS;
}

static CUresult check_launch(const CUDA_KERNEL_NODE_PARAMS *p, Function **function) {
  TRY(find_object(FUNCTION, p->func, function));
  REQUIRE(p->gridDimX > 0 && p->gridDimX <= INT32_MAX && p->blockDimX > 0 &&
              p->blockDimX <= MAX_BLOCK_THREADS,
          INVALID_VALUE, "%u blocks of %u threads are out of range", p->gridDimX, p->blockDimX);
  REQUIRE(p->gridDimY == 1 && p->gridDimZ == 1 && p->blockDimY == 1 && p->blockDimZ == 1 &&
              !p->sharedMemBytes && !p->extra && !p->kern && !p->ctx,
          INVALID_VALUE, "only one-dimensional launches with plain parameters are modelled");
  REQUIRE(p->kernelParams || !(*function)->kernel->parameter_count, INVALID_VALUE,
          "the parameters are missing");
  return CUDA_SUCCESS;
}

static CUresult submit_launch(const Function *function, unsigned blocks, unsigned threads,
                              void **values, Stream *stream) {
  Work *work = capture(function, values);
  Launch *launch = work->data;
  launch->grid_size = (Dim){blocks, 1, 1};
  launch->block_size = (Dim){threads, 1, 1};
  knob.LAUNCHES++;
  knob.TILED_LAUNCHES += function->kernel->has_barriers;
  return submit(stream, work);
}

// A launch in a graph, with its own copy of the parameters.
typedef struct {
  CUfunction function;
  unsigned blocks, threads;
  char values[MAX_PARAMETER_BYTES];
} KernelNode;

static CUresult enqueue_kernel(const void *arguments, CUstream stream_handle) {
  const KernelNode *node = arguments;
  Function *function;
  Stream *stream;
  TRY(find_object(FUNCTION, node->function, &function));
  TRY(find_stream(stream_handle, &stream));
  void *values[MAX_PARAMETERS];
  const char *value = node->values;
  for (unsigned p = 0; p < function->kernel->parameter_count; p++) {
    values[p] = (void *)value;
    value += function->kernel->parameters[p].size;
  }
  return submit_launch(function, node->blocks, node->threads, values, stream);
}

// Returns how many bytes of the node are in use.
static size_t keep(const Function *function, const CUDA_KERNEL_NODE_PARAMS *from, KernelNode *node) {
  *node = (KernelNode){from->func, from->gridDimX, from->blockDimX, {0}};
  char *value = node->values;
  for (unsigned p = 0; p < function->kernel->parameter_count; p++) {
    value = mempcpy(value, from->kernelParams[p], function->kernel->parameters[p].size);
  }
  return value - (char *)node;
}

CUresult cuLaunchKernel(CUfunction handle, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream_handle, void **values, void **extra) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  CUDA_KERNEL_NODE_PARAMS launch = {handle,  grid_x,       grid_y, grid_z, block_x, block_y,
                                    block_z, shared_bytes, values, extra,  NULL,    NULL};
  Function *function;
  Stream *stream;
  TRY(check_launch(&launch, &function));
  TRY(find_stream(stream_handle, &stream));
  if (is_capturing(stream_handle)) {
    KernelNode node;
    return add_captured_node(enqueue_kernel, &node, keep(function, &launch, &node));
  }
  TRY(injected_shortage());
  TRY(reserve_stacks());
  return submit_launch(function, grid_x, block_x, values, stream);
}

CUresult cuGraphAddKernelNode_v2(CUgraphNode *result, CUgraph graph, const CUgraphNode *after,
                                 size_t count, const CUDA_KERNEL_NODE_PARAMS *launch) {
  ENTER();
  Function *function;
  TRY(check_launch(launch, &function));
  KernelNode node;
  size_t size = keep(function, launch, &node);
  return add_node((NewNode){result, graph, after, count}, enqueue_kernel, &node, size);
}
