// Events, and waits for them.
#include <time.h>

#include "stand_in.h"

typedef struct {
  Object object;
  bool timed;
  uint64_t recordings;
  Point point;
  unsigned denials; // queries to answer with "not yet" before the work is run
  int64_t nanos;
} Event;

typedef struct {
  uint64_t event, recording;
} Stamp;

static void stamp(Work *work) {
  Stamp *stamp = work->data;
  Event *event = object_at(stamp->event);
  if (event && event->recordings == stamp->recording) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    event->nanos = now.tv_sec * 1000000000LL + now.tv_nsec;
  }
}

CUresult cuEventCreate(CUevent *handle, unsigned flags) {
  ENTER();
  REQUIRE(flags <= (CU_EVENT_BLOCKING_SYNC | CU_EVENT_DISABLE_TIMING), INVALID_VALUE,
          "the flags are %u", flags);
  TRY(injected_shortage());
  Event *event = add_handle(EVENT, sizeof *event);
  event->timed = !(flags & CU_EVENT_DISABLE_TIMING);
  *handle = (CUevent)event->object.address;
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent handle, CUstream stream_handle) {
  ENTER_TO_QUEUE();
  Event *event;
  Stream *stream;
  TRY(find_object(EVENT, handle, &event));
  TRY(find_stream(stream_handle, &stream));
  if (knob.IDLE) stream = NULL;
  Work *work = new_work(stamp, sizeof(Stamp), 0);
  *(Stamp *)work->data = (Stamp){event->object.address, ++event->recordings};
  TRY(submit(stream, work));
  event->point = end_of(stream);
  event->denials = 1 + random_below(3);
  return CUDA_SUCCESS;
}

CUresult cuEventQuery(CUevent handle) {
  ENTER();
  Event *event;
  TRY(find_object(EVENT, handle, &event));
  if (!is_reached(event->point) && event->denials > 0) {
    event->denials--;
    return CUDA_ERROR_NOT_READY;
  }
  run_to(event->point);
  return sticky_error();
}

CUresult cuEventSynchronize(CUevent handle) {
  ENTER();
  Event *event;
  TRY(find_object(EVENT, handle, &event));
  run_to(event->point);
  flush_output();
  return sticky_error();
}

CUresult cuStreamWaitEvent(CUstream stream_handle, CUevent handle, unsigned flags) {
  RETURN_IF_IDLE();
  ENTER_TO_QUEUE();
  Event *event;
  Stream *stream;
  TRY(find_object(EVENT, handle, &event));
  TRY(find_stream(stream_handle, &stream));
  REQUIRE(flags == 0, INVALID_VALUE, "the flags are %u", flags);
  if (knob.DROP_WAITS) return CUDA_SUCCESS;
  Work *work = new_work(NULL, 0, 0);
  work->awaited = event->point;
  return submit(stream, work);
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start_handle, CUevent end_handle) {
  ENTER();
  Event *start, *end;
  TRY(find_object(EVENT, start_handle, &start));
  TRY(find_object(EVENT, end_handle, &end));
  REQUIRE(start->timed && end->timed, INVALID_HANDLE, "an event has timing disabled");
  REQUIRE(start->recordings && end->recordings, INVALID_HANDLE, "an event was never recorded");
  if (!is_reached(start->point) || !is_reached(end->point)) return CUDA_ERROR_NOT_READY;
  *milliseconds = (float)((end->nanos - start->nanos) / 1e6);
  return CUDA_SUCCESS;
}

CUresult cuEventDestroy_v2(CUevent handle) {
  ENTER_TO_RELEASE();
  Event *event;
  TRY(find_object(EVENT, handle, &event));
  remove_object(&event->object);
  return sticky_error();
}
