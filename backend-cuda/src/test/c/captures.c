// Graph captures, of which only kernel launches become nodes. cuda.h does not list the calls that are
// unsafe beside one, so here all are, but those that queue work.
#include "stand_in.h"

static CUstream capturing;
static CUgraph captured;
static CUgraphNode last_node;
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
  captured = new_graph();
  last_node = NULL;
  invalidated = false;
  return CUDA_SUCCESS;
}

bool is_capturing(CUstream stream) { return stream && stream == capturing; }

CUresult add_captured_node(Enqueue enqueue, const void *arguments, size_t size) {
  CUgraphNode before = last_node;
  return add_node((NewNode){&last_node, captured, &before, before != NULL}, enqueue, arguments, size);
}

CUresult cuStreamEndCapture(CUstream handle, CUgraph *graph) {
  ENTER_TO_QUEUE();
  REQUIRE(handle && handle == capturing, INVALID_VALUE, "the stream is not capturing");
  capturing = NULL;
  *graph = invalidated ? NULL : captured;
  if (!invalidated) return CUDA_SUCCESS;
  TRY(destroy_graph(GRAPH, captured));
  return CUDA_ERROR_STREAM_CAPTURE_INVALIDATED;
}
