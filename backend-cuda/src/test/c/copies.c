// Copies. Each is a box of rows, and a plain copy is a box of one row.
#include "stand_in.h"

// What cuMemAllocPitch rounds to. Inside a device, no other pitch is sure to work.
#define PITCH_UNIT 512

// As CU_MEMORYTYPE_HOST, but it need not be pinned. Only calls that block may take it.
#define ANY_HOST_MEMORY -1

typedef struct {
  int type;
  uint64_t address, pitch, height;
} Side;

typedef struct {
  Side source, target;
  uint64_t width, height, depth;
} Box;

static uint64_t row_offset(const Side *side, uint64_t y, uint64_t z) {
  return (z * side->height + y) * side->pitch;
}

static void copy_rows(Work *work) {
  const Box *box = work->data;
  for (uint64_t z = 0; z < box->depth; z++) {
    for (uint64_t y = 0; y < box->height; y++) {
      memcpy(work->accesses[1].start + row_offset(&box->target, y, z),
             work->accesses[0].start + row_offset(&box->source, y, z), box->width);
    }
  }
}

static bool is_on_device(const Access *access) {
  return access->object && access->object->kind == DEVICE_MEMORY;
}

static CUresult resolve_side(const Box *box, const Side *side, Access *access) {
  uint64_t span = row_offset(side, box->height - 1, box->depth - 1) + box->width;
  if (side->type == ANY_HOST_MEMORY && !object_at(side->address)) {
    *access = (Access){.start = (char *)side->address, .size = span};
    return CUDA_SUCCESS;
  }
  TRY(resolve(side->address, span, access));
  REQUIRE(side->type == CU_MEMORYTYPE_UNIFIED ||
              (side->type == CU_MEMORYTYPE_DEVICE) == is_on_device(access),
          INVALID_VALUE, "%#lx is not of the stated memory type", side->address);
  return CUDA_SUCCESS;
}

static CUresult copy_box(Box box, CUstream handle) {
  Stream *stream;
  Access source, target;
  TRY(find_stream(handle, &stream));
  REQUIRE(box.width && box.height && box.depth, INVALID_VALUE, "a size is 0");
  TRY(resolve_side(&box, &box.source, &source));
  TRY(resolve_side(&box, &box.target, &target));
  REQUIRE(!target.object || !((Memory *)target.object)->is_read_only, INVALID_VALUE,
          "the target was registered as read-only");
  REQUIRE(source.start + source.size <= target.start || target.start + target.size <= source.start,
          INVALID_VALUE, "the source and the target overlap");
  REQUIRE(!is_on_device(&source) || !is_on_device(&target) ||
              (box.source.pitch | box.target.pitch) % PITCH_UNIT == 0,
          INVALID_VALUE, "a pitch inside the device is not one that cuMemAllocPitch gives");
  Work *work = new_work(copy_rows, sizeof box, 2);
  *(Box *)work->data = box;
  target.writes = true;
  work->accesses[0] = source;
  work->accesses[1] = target;
  knob.COPIES++;
  return submit(stream, work);
}

static Side side_of(int type, uint64_t address) { return (Side){.type = type, .address = address}; }

#define COPY(target_type, source_type, stream)                                                     \
  RETURN_IF_IDLE();                                                                                \
  ENTER_TO_QUEUE();                                                                                \
  return copy_box((Box){side_of(source_type, (uint64_t)source),                                    \
                        side_of(target_type, (uint64_t)target), size, 1, 1},                       \
                  stream)

CUresult cuMemcpyAsync(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
  COPY(CU_MEMORYTYPE_UNIFIED, CU_MEMORYTYPE_UNIFIED, stream);
}

CUresult cuMemcpyHtoDAsync_v2(CUdeviceptr target, const void *source, size_t size, CUstream stream) {
  COPY(CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_HOST, stream);
}

CUresult cuMemcpyDtoHAsync_v2(void *target, CUdeviceptr source, size_t size, CUstream stream) {
  COPY(CU_MEMORYTYPE_HOST, CU_MEMORYTYPE_DEVICE, stream);
}

CUresult cuMemcpyDtoDAsync_v2(CUdeviceptr target, CUdeviceptr source, size_t size, CUstream stream) {
  COPY(CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE, stream);
}

CUresult cuMemcpyHtoD_v2(CUdeviceptr target, const void *source, size_t size) {
  COPY(CU_MEMORYTYPE_DEVICE, ANY_HOST_MEMORY, NULL);
}

CUresult cuMemcpyDtoH_v2(void *target, CUdeviceptr source, size_t size) {
  COPY(ANY_HOST_MEMORY, CU_MEMORYTYPE_DEVICE, NULL);
}

CUresult cuMemcpyDtoD_v2(CUdeviceptr target, CUdeviceptr source, size_t size) {
  COPY(CU_MEMORYTYPE_DEVICE, CU_MEMORYTYPE_DEVICE, NULL);
}

// Checks one side of a pitched copy, and moves its address to the corner at x, y, z.
static CUresult place(const Box *box, Side *side, const void *host, size_t x, size_t y, size_t z) {
  REQUIRE(side->type == CU_MEMORYTYPE_HOST || side->type == CU_MEMORYTYPE_DEVICE ||
              side->type == CU_MEMORYTYPE_UNIFIED,
          INVALID_VALUE, "memory type %d is not modelled", side->type);
  REQUIRE(side->pitch >= x + box->width && side->pitch <= MAX_PITCH, INVALID_VALUE,
          "a pitch of %lu is out of range for rows of %lu bytes", side->pitch, box->width);
  REQUIRE(side->height >= y + box->height, INVALID_VALUE, "a slice of %lu rows cannot hold %lu",
          side->height, box->height);
  if (side->type == CU_MEMORYTYPE_HOST) side->address = (uint64_t)host;
  side->address += row_offset(side, y, z) + x;
  return CUDA_SUCCESS;
}

CUresult cuMemcpy2DAsync_v2(const CUDA_MEMCPY2D *c, CUstream stream) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  TRY((CUresult)knob.PITCHED_STATUS);
  Box box = {{c->srcMemoryType, c->srcDevice, c->srcPitch, c->srcY + c->Height},
             {c->dstMemoryType, c->dstDevice, c->dstPitch, c->dstY + c->Height},
             c->WidthInBytes, c->Height, 1};
  TRY(place(&box, &box.source, c->srcHost, c->srcXInBytes, c->srcY, 0));
  TRY(place(&box, &box.target, c->dstHost, c->dstXInBytes, c->dstY, 0));
  return copy_box(box, stream);
}

static CUresult box_of(const CUDA_MEMCPY3D *c, Box *result) {
  REQUIRE(!c->srcLOD && !c->dstLOD && !c->reserved0 && !c->reserved1, INVALID_VALUE,
          "a field that must be 0 is not");
  Box box = {{c->srcMemoryType, c->srcDevice, c->srcPitch, c->srcHeight},
             {c->dstMemoryType, c->dstDevice, c->dstPitch, c->dstHeight},
             c->WidthInBytes, c->Height, c->Depth};
  TRY(place(&box, &box.source, c->srcHost, c->srcXInBytes, c->srcY, c->srcZ));
  TRY(place(&box, &box.target, c->dstHost, c->dstXInBytes, c->dstY, c->dstZ));
  *result = box;
  return CUDA_SUCCESS;
}

CUresult cuMemcpy3DAsync_v2(const CUDA_MEMCPY3D *c, CUstream stream) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  TRY((CUresult)knob.PITCHED_STATUS);
  Box box;
  TRY(box_of(c, &box));
  return copy_box(box, stream);
}

static CUresult enqueue_box(const void *box, CUstream stream) {
  return copy_box(*(const Box *)box, stream);
}

CUresult cuGraphAddMemcpyNode(CUgraphNode *result, CUgraph graph, const CUgraphNode *after,
                              size_t count, const CUDA_MEMCPY3D *c, CUcontext context) {
  ENTER();
  TRY(check_is_current(context));
  TRY((CUresult)knob.MEMCPY_NODE_STATUS);
  Box box;
  Access access;
  TRY(box_of(c, &box));
  TRY(resolve_side(&box, &box.source, &access));
  TRY(resolve_side(&box, &box.target, &access));
  // A box of one row has no use for its pitches.
  if (box.height == 1 && box.depth == 1) box.source.pitch = box.target.pitch = 0;
  return add_node((NewNode){result, graph, after, count}, enqueue_box, &box, sizeof box);
}
