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
  REQUIRE(!memory->is_registered, INVALID_VALUE, "%p was registered, not allocated", address);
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
  REQUIRE(object->kind == PINNED_MEMORY || try_access(object->context), INVALID_CONTEXT,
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

CUresult cuMemHostRegister_v2(void *address, size_t size, unsigned flags) {
  enum { READ_ONLY = 8 };
  ENTER();
  REQUIRE(address && size > 0 && flags < 16, INVALID_VALUE, "%lu bytes at %p, with flags %u", size,
          address, flags);
  if (has_object_in((uint64_t)address, size)) return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
  TRY(injected_shortage());
  Memory *memory = add_object(PINNED_MEMORY, sizeof *memory, (uint64_t)address, size);
  memory->bytes = address;
  memory->is_registered = true;
  memory->is_read_only = flags & READ_ONLY;
  return CUDA_SUCCESS;
}

CUresult cuMemHostUnregister(void *address) {
  ENTER_TO_RELEASE();
  Memory *memory;
  TRY(find_object(PINNED_MEMORY, address, &memory));
  REQUIRE(memory->is_registered, HOST_MEMORY_NOT_REGISTERED, "%p was allocated", address);
  REQUIRE(memory->object.queued_uses == 0, INVALID_VALUE, "queued work still uses %p", address);
  remove_object(&memory->object);
  return sticky_error();
}

// Unlike the call for one attribute, this gives defaults for an address that is not CUDA's.
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *names, void **values,
                                CUdeviceptr address) {
  ENTER();
  const Object *object = object_at(address);
  if (object && object->kind > PINNED_MEMORY) object = NULL;
  for (unsigned k = 0; k < count; k++) {
    switch (names[k]) {
    case CU_POINTER_ATTRIBUTE_CONTEXT: *(void **)values[k] = object ? object->context : NULL; break;
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
      *(unsigned *)values[k] = !object                         ? 0
                               : object->kind == DEVICE_MEMORY ? CU_MEMORYTYPE_DEVICE
                                                               : CU_MEMORYTYPE_HOST;
      break;
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
      *(int *)values[k] = object ? object->context->device : -2;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
      *(uint64_t *)values[k] = object ? object->address : 0;
      break;
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: *(size_t *)values[k] = object ? object->size : 0; break;
    default: return refuse(CUDA_ERROR_INVALID_VALUE, "attribute %d is not modelled", names[k]);
    }
  }
  return CUDA_SUCCESS;
}

CUresult cuMemGetInfo_v2(size_t *available, size_t *total) {
  ENTER();
  *available = free_bytes();
  *total = knob.MEMORY;
  return CUDA_SUCCESS;
}
