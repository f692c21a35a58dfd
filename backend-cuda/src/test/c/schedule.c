// Decides when queued work runs: only when the host insists, and then in the worst legal order.
#include "stand_in.h"

// How far into another stream to look for a race.
#define LOOK_AHEAD 64

static Stream *busy_streams;
static uint64_t last_ticket;

Work *new_work(void (*run)(Work *), size_t data_size, unsigned access_count) {
  size_t data_offset = (sizeof(Work) + access_count * sizeof(Access) + 15) / 16 * 16;
  Work *work = zeroed(data_offset + data_size);
  work->run = run;
  work->data = (char *)work + data_offset;
  work->access_count = access_count;
  return work;
}

static void count_uses(const Work *work, int change) {
  for (unsigned a = 0; a < work->access_count; a++) {
    if (work->accesses[a].object) work->accesses[a].object->queued_uses += change;
  }
}

static void finish(Work *work) {
  if (work->run && !knob.FAILURE) work->run(work);
  count_uses(work, -1);
  free(work);
}

// Frees a destroyed stream along with its last work.
static void finish_first(Stream *stream) {
  Work *work = stream->first;
  stream->first = work->next;
  stream->backlog--;
  finish(work);
  if (stream->first) return;
  Stream **link = &busy_streams;
  while (*link != stream) link = &(*link)->next_busy;
  *link = stream->next_busy;
  if (stream->destroyed) remove_object(&stream->object);
}

Point end_of(const Stream *stream) {
  return stream && stream->first ? (Point){stream->object.address, stream->last->ticket}
                                 : (Point){0, 0};
}

bool is_reached(Point point) {
  Stream *stream = point.stream ? object_at(point.stream) : NULL;
  return !stream || !stream->first || stream->first->ticket > point.ticket;
}

static bool conflict(const Work *one, const Work *other) {
  for (const Access *a = one->accesses; a < one->accesses + one->access_count; a++) {
    for (const Access *b = other->accesses; b < other->accesses + other->access_count; b++) {
      if ((a->writes || b->writes) && a->start < b->start + b->size && b->start < a->start + a->size)
        return true;
    }
  }
  return false;
}

// Finds newer work on another stream that needs the same bytes, and that no wait holds back.
static Point racer_of(const Stream *own) {
  for (Stream *stream = busy_streams; stream; stream = stream->next_busy) {
    Work *work = stream == own ? NULL : stream->first;
    for (int seen = 0; work && seen < LOOK_AHEAD && is_reached(work->awaited); seen++) {
      if (work->ticket > own->first->ticket && conflict(own->first, work))
        return (Point){stream->object.address, work->ticket};
      work = work->next;
    }
  }
  return (Point){0, 0};
}

// Lateness alone would hide a missing wait whenever the host asks for the older work first.
static void step(Stream *stream) {
  run_to(stream->first->awaited);
  if (stream->first->access_count) {
    Point racer = racer_of(stream);
    while (!is_reached(racer)) finish_first(object_at(racer.stream));
  }
  finish_first(stream);
}

void run_to(Point point) {
  while (!is_reached(point)) step(object_at(point.stream));
}

static Stream *any_busy_stream(const Context *context, bool even_non_blocking) {
  Stream *chosen = NULL;
  unsigned seen = 0;
  for (Stream *stream = busy_streams; stream; stream = stream->next_busy) {
    if (stream->object.context == context && (even_non_blocking || stream->blocking) &&
        random_below(++seen) == 0)
      chosen = stream;
  }
  return chosen;
}

void run_context(const Context *context) {
  for (Stream *stream; (stream = any_busy_stream(context, true));) step(stream);
}

void drop_all_work(void) {
  while (busy_streams) finish_first(busy_streams);
}

CUresult submit(Stream *stream, Work *work) {
  work->ticket = ++last_ticket;
  count_uses(work, 1);
  if (!stream) {
    for (Stream *other; (other = any_busy_stream(current_context(), false));) step(other);
    run_to(work->awaited);
    finish(work);
    return sticky_error();
  }
  if (stream->first) {
    stream->last->next = work;
  } else {
    stream->first = work;
    stream->next_busy = busy_streams;
    busy_streams = stream;
  }
  stream->last = work;
  // Real drivers also make the caller wait once a queue is full.
  if (++stream->backlog > knob.BACKLOG) step(stream);
  return CUDA_SUCCESS;
}
