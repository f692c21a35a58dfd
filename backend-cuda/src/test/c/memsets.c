// Fills of 8, 16 and 32 bits.
#include "stand_in.h"

static void fill(Work *work) {
  const Access *target = &work->accesses[0];
  uint32_t word = *(uint32_t *)work->data;
  uint64_t at = 0;
  for (; at + sizeof word <= target->size; at += sizeof word) {
    memcpy(target->start + at, &word, sizeof word);
  }
  memcpy(target->start + at, &word, target->size - at);
}

// `word` holds the value, repeated.
static CUresult set(CUdeviceptr address, uint32_t word, size_t width, size_t count, CUstream handle) {
  Stream *stream;
  Access target;
  TRY(find_stream(handle, &stream));
  REQUIRE(count > 0 && count <= SIZE_MAX / width, INVALID_VALUE, "the count is %zu", count);
  REQUIRE(address % width == 0, INVALID_VALUE, "%#llx is not aligned to %zu bytes", address, width);
  TRY(resolve(address, count * width, &target));
  REQUIRE(target.object->kind == DEVICE_MEMORY, INVALID_VALUE, "%#llx is host memory", address);
  Work *work = new_work(fill, sizeof word, 1);
  *(uint32_t *)work->data = word;
  target.writes = true;
  work->accesses[0] = target;
  return submit(stream, work);
}

CUresult cuMemsetD8Async(CUdeviceptr address, unsigned char value, size_t count, CUstream stream) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  return set(address, value * 0x01010101u, 1, count, stream);
}

CUresult cuMemsetD16Async(CUdeviceptr address, unsigned short value, size_t count, CUstream stream) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  return set(address, value * 0x00010001u, 2, count, stream);
}

CUresult cuMemsetD32Async(CUdeviceptr address, unsigned value, size_t count, CUstream stream) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  return set(address, value, 4, count, stream);
}

CUresult cuMemsetD8_v2(CUdeviceptr address, unsigned char value, size_t count) {
  return cuMemsetD8Async(address, value, count, NULL);
}

static CUresult enqueue_set(const void *arguments, CUstream stream) {
  const CUDA_MEMSET_NODE_PARAMS *p = arguments;
  uint32_t repeats = p->elementSize == 1 ? 0x01010101u : p->elementSize == 2 ? 0x00010001u : 1;
  return set(p->dst, p->value * repeats, p->elementSize, p->width, stream);
}

CUresult cuGraphAddMemsetNode(CUgraphNode *result, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS *p, CUcontext context) {
  ENTER();
  TRY(check_is_current(context));
  REQUIRE(p->elementSize == 1 || p->elementSize == 2 || p->elementSize == 4, INVALID_VALUE,
          "the elements have %u bytes", p->elementSize);
  REQUIRE((uint64_t)p->value >> 8 * p->elementSize == 0, INVALID_VALUE,
          "%#x does not fit an element", p->value);
  REQUIRE(p->height == 1, INVALID_VALUE, "only fills of one row are modelled");
  return add_node((NewNode){result, graph, after, count}, enqueue_set, p, sizeof *p);
}
