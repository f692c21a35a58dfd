// Device and pinned allocations.
#include "stand_in.h"

static uint64_t used[MAX_DEVICES];

// A context takes its share, so no allocation can be as large as the device.
static uint64_t free_bytes(void) {
  uint64_t taken = knob.MEMORY / 32 + used[current_context()->device];
  return taken < (uint64_t)knob.MEMORY ? knob.MEMORY - taken : 0;
}

CUresult take_device_bytes(const Context *context, uint64_t size) {
  if (size > free_bytes()) return CUDA_ERROR_OUT_OF_MEMORY;
  used[context->device] += size;
  return CUDA_SUCCESS;
}

void return_device_bytes(const Context *context, uint64_t size) { used[context->device] -= size; }

static CUresult allocate(Kind kind, size_t size, size_t room, uint64_t *address) {
  REQUIRE(size > 0, INVALID_VALUE, "the size is 0");
  TRY(injected_shortage());
  char *bytes = size <= room ? map_dirty(size) : NULL;
  if (!bytes) return CUDA_ERROR_OUT_OF_MEMORY;
  *address = kind == DEVICE_MEMORY ? fresh_address(size) : (uint64_t)bytes;
  Memory *memory = add_object(kind, sizeof *memory, *address, size);
  memory->bytes = bytes;
  if (kind == DEVICE_MEMORY) used[current_context()->device] += size;
  return CUDA_SUCCESS;
}

// CUDA may wait for queued work here, but does not promise to.
static CUresult release(Kind kind, const void *address) {
  Memory *memory;
  TRY(find_object(kind, address, &memory));
  REQUIRE(memory->object.queued_uses == 0, INVALID_VALUE, "queued work still uses %p", address);
  if (kind == DEVICE_MEMORY) used[current_context()->device] -= memory->object.size;
  unmap_dirty(memory->bytes, memory->object.size);
  remove_object(&memory->object);
  return sticky_error();
}

CUresult resolve(uint64_t address, uint64_t size, Access *access) {
  Memory *memory = object_at(address);
  REQUIRE(memory && memory->object.kind <= PINNED_MEMORY, INVALID_VALUE,
          "%#lx is neither device nor pinned memory", address);
  Object *object = &memory->object;
  uint64_t offset = address - object->address;
  REQUIRE(size <= object->size - offset, INVALID_VALUE,
          "%lu bytes from offset %lu do not fit in an allocation of %lu", size, offset, object->size);
  REQUIRE(object->kind == PINNED_MEMORY || object->context == current_context(), INVALID_CONTEXT,
          "%#lx is another context's memory", address);
  *access = (Access){.object = object, .start = memory->bytes + offset, .size = size};
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc_v2(CUdeviceptr *address, size_t size) {
  ENTER();
  return allocate(DEVICE_MEMORY, size, free_bytes(), (uint64_t *)address);
}

CUresult cuMemFree_v2(CUdeviceptr address) {
  ENTER_TO_RELEASE();
  return release(DEVICE_MEMORY, (void *)address);
}

CUresult cuMemHostAlloc(void **address, size_t size, unsigned flags) {
  ENTER();
  REQUIRE(flags < 8, INVALID_VALUE, "the flags are %u", flags);
  return allocate(PINNED_MEMORY, size, knob.MEMORY, (uint64_t *)address);
}

CUresult cuMemAllocHost_v2(void **address, size_t size) { return cuMemHostAlloc(address, size, 0); }

CUresult cuMemFreeHost(void *address) {
  ENTER_TO_RELEASE();
  return release(PINNED_MEMORY, address);
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  ENTER();
  *available = free_bytes();
  *total = knob.MEMORY;
  return CUDA_SUCCESS;
}
