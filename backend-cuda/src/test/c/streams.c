// Streams and their priorities.
#include "stand_in.h"

#define LEAST_PRIORITY 0
#define GREATEST_PRIORITY -5

CUresult find_stream(CUstream handle, Stream **stream) {
  *stream = NULL;
  if (!handle) return CUDA_SUCCESS;
  TRY(find_object(STREAM, handle, stream));
  REQUIRE(!(*stream)->destroyed, INVALID_HANDLE, "the stream was destroyed");
  return CUDA_SUCCESS;
}

CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest) {
  ENTER();
  *least = LEAST_PRIORITY;
  *greatest = GREATEST_PRIORITY;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreateWithPriority(CUstream *handle, unsigned flags, int priority) {
  ENTER();
  REQUIRE(flags <= CU_STREAM_NON_BLOCKING, INVALID_VALUE, "the flags are %u", flags);
  TRY(injected_shortage());
  Stream *stream = add_handle(STREAM, sizeof *stream);
  stream->blocking = flags != CU_STREAM_NON_BLOCKING;
  stream->priority = priority > LEAST_PRIORITY      ? LEAST_PRIORITY
                     : priority < GREATEST_PRIORITY ? GREATEST_PRIORITY
                                                    : priority;
  *handle = (CUstream)stream->object.address;
  return CUDA_SUCCESS;
}

CUresult cuStreamCreate(CUstream *handle, unsigned flags) {
  return cuStreamCreateWithPriority(handle, flags, 0);
}

CUresult cuStreamGetPriority(CUstream handle, int *priority) {
  ENTER();
  Stream *stream;
  TRY(find_stream(handle, &stream));
  *priority = stream ? stream->priority : 0;
  return CUDA_SUCCESS;
}

CUresult cuStreamGetFlags(CUstream handle, unsigned *flags) {
  ENTER();
  Stream *stream;
  TRY(find_stream(handle, &stream));
  *flags = stream && !stream->blocking ? CU_STREAM_NON_BLOCKING : 0;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream handle) {
  ENTER();
  Stream *stream;
  TRY(find_stream(handle, &stream));
  if (!stream) return submit(NULL, new_work(NULL, 0, 0));
  run_to(end_of(stream));
  flush_output();
  return sticky_error();
}

CUresult cuStreamDestroy_v2(CUstream handle) {
  ENTER_TO_RELEASE();
  Stream *stream;
  TRY(find_stream(handle, &stream));
  REQUIRE(stream, INVALID_HANDLE, "it is the default stream");
  stream->destroyed = true;
  if (!stream->first) remove_object(&stream->object);
  return sticky_error();
}
