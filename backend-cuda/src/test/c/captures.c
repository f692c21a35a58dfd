// Graph captures, as far as they restrict other calls. cuda.h does not list the calls that are unsafe
// beside one, so here all are, but those that queue work. No graph is made.
#include "stand_in.h"

static CUstream capturing;
static bool invalidated;
static __thread CUstreamCaptureMode thread_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;

CUresult check_capture(void) {
  if (!capturing || thread_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
  invalidated = true;
  return refuse(CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED, "a graph is being captured");
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) {
  CUstreamCaptureMode old = thread_mode;
  thread_mode = *mode;
  *mode = old;
  return CUDA_SUCCESS;
}

CUresult cuStreamBeginCapture_v2(CUstream handle, CUstreamCaptureMode mode) {
  ENTER_TO_QUEUE();
  Stream *stream;
  TRY(find_stream(handle, &stream));
  REQUIRE(stream && !capturing && mode == CU_STREAM_CAPTURE_MODE_GLOBAL, INVALID_VALUE,
          "only one global capture at a time is modelled");
  capturing = handle;
  invalidated = false;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  ENTER_TO_QUEUE();
  REQUIRE(handle && handle == capturing, INVALID_VALUE, "the stream is not capturing");
  capturing = NULL;
  *graph = NULL;
  return invalidated ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : CUDA_SUCCESS;
}

CUresult cuGraphDestroy(__attribute__((unused)) CUgraph graph) { return CUDA_SUCCESS; }
