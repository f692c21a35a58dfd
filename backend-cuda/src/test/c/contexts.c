// Contexts, and each OS thread's stack of them. The first MAX_DEVICES contexts are the primary ones.
#include "stand_in.h"

#define MAX_DEPTH 16

static Context contexts[MAX_CONTEXTS];
static __thread Context *stack[MAX_DEPTH];
static __thread int depth;

Context *current_context(void) { return depth ? stack[depth - 1] : NULL; }

static bool is_live(const Context *context) {
  return context >= contexts && context < contexts + MAX_CONTEXTS &&
         __atomic_load_n(&context->references, __ATOMIC_RELAXED) > 0;
}

CUresult check_context(void) {
  TRY(check_initialized());
  REQUIRE(depth > 0, INVALID_CONTEXT, "no context is current on this thread");
  REQUIRE(is_live(current_context()), CONTEXT_IS_DESTROYED, "the current context was released");
  return CUDA_SUCCESS;
}

static CUcontext retain(Context *context, CUdevice device) {
  context->device = device;
  context->references++;
  knob.OBJECTS++;
  return (CUcontext)context;
}

static CUresult release(Context *context) {
  REQUIRE(is_live(context), INVALID_CONTEXT, "the context is not retained");
  if (context->references == 1) {
    run_context(context);
    flush_output();
    return_device_bytes(context, context->stack_bytes);
    context->stack_bytes = 0;
    context->resets++;
    memset(context->reaches, 0, sizeof context->reaches);
    for (int other = 0; other < MAX_CONTEXTS; other++)
      contexts[other].reaches[context - contexts] = false;
  }
  context->references--;
  knob.OBJECTS--;
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *result, CUdevice device) {
  LOCK();
  TRY(check_device(device));
  TRY(sticky_error());
  TRY(injected_shortage());
  if (knob.COMPUTE_MODE == CU_COMPUTEMODE_PROHIBITED) return CUDA_ERROR_UNKNOWN;
  // As if another process had it.
  if (knob.COMPUTE_MODE == CU_COMPUTEMODE_EXCLUSIVE_PROCESS) return CUDA_ERROR_DEVICE_UNAVAILABLE;
  *result = retain(&contexts[device], device);
  return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
  LOCK();
  TRY(check_device(device));
  return release(&contexts[device]);
}

// The stack is the thread's own, so these take the lock only to refuse.

CUresult cuCtxPushCurrent_v2(CUcontext context) {
  if (!is_live((Context *)context) || depth == MAX_DEPTH) {
    LOCK();
    return refuse(CUDA_ERROR_INVALID_CONTEXT, "the context is not live, or pushes are unbalanced");
  }
  if (!knob.DROP_CONTEXT_SWITCHES) stack[depth++] = (Context *)context;
  return CUDA_SUCCESS;
}

CUresult cuCtxPopCurrent_v2(CUcontext *popped) {
  if (knob.DROP_CONTEXT_SWITCHES) return CUDA_SUCCESS;
  if (depth == 0) {
    LOCK();
    return refuse(CUDA_ERROR_INVALID_CONTEXT, "no context is current on this thread");
  }
  *popped = (CUcontext)stack[--depth];
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  if (depth > 0) depth--;
  return context ? cuCtxPushCurrent_v2(context) : CUDA_SUCCESS;
}

CUresult cuCtxGetCurrent(CUcontext *result) {
  *result = (CUcontext)current_context();
  return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *result, __attribute__((unused)) unsigned flags, CUdevice device) {
  LOCK();
  TRY(check_device(device));
  for (Context *context = contexts + MAX_DEVICES; context < contexts + MAX_CONTEXTS; context++) {
    if (!is_live(context) && depth < MAX_DEPTH) {
      *result = retain(context, device);
      stack[depth++] = context;
      return CUDA_SUCCESS;
    }
  }
  return CUDA_ERROR_OUT_OF_MEMORY;
}

CUresult cuCtxDestroy_v2(CUcontext handle) {
  LOCK();
  Context *context = (Context *)handle;
  REQUIRE(context >= contexts + MAX_DEVICES, INVALID_CONTEXT, "it is a primary context");
  TRY(release(context));
  if (current_context() == context) depth--;
  return CUDA_SUCCESS;
}

CUresult cuCtxGetDevice(CUdevice *device) {
  ENTER();
  *device = current_context()->device;
  return CUDA_SUCCESS;
}

CUresult cuDeviceCanAccessPeer(int *result, CUdevice device, CUdevice peer) {
  LOCK();
  TRY(check_device(device));
  TRY(check_device(peer));
  *result = knob.PEER_ACCESS && device != peer;
  return CUDA_SUCCESS;
}

// Access goes one way, and lasts until either context ends.
CUresult cuCtxEnablePeerAccess(CUcontext handle, unsigned flags) {
  ENTER();
  Context *own = current_context(), *peer = (Context *)handle;
  REQUIRE(flags == 0, INVALID_VALUE, "the flags are %u", flags);
  REQUIRE(is_live(peer) && peer != own, INVALID_CONTEXT, "the peer is not another live context");
  REQUIRE(knob.PEER_ACCESS && peer->device != own->device, PEER_ACCESS_UNSUPPORTED,
          "device %d cannot access device %d", own->device, peer->device);
  if (own->reaches[peer - contexts]) return CUDA_ERROR_PEER_ACCESS_ALREADY_ENABLED;
  own->reaches[peer - contexts] = true;
  return CUDA_SUCCESS;
}

bool try_access(const Context *owner) {
  bool as_peer = current_context()->reaches[owner - contexts];
  knob.PEER_ACCESSES += as_peer;
  return as_peer || owner == current_context();
}

CUresult cuCtxSynchronize(void) {
  ENTER();
  run_context(current_context());
  flush_output();
  return sticky_error();
}
