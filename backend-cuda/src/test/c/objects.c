// The table of live objects, by address, and the report of leaks at exit.
#include <search.h>

#include "stand_in.h"

static const char *const kind_names[KINDS] = {
    "device allocation", "pinned allocation", "stream", "event",
    "module",            "function",          "graph",  "executable graph"};
static void *table;
static long live[KINDS];

void *zeroed(size_t size) {
  void *bytes = calloc(1, size);
  if (!bytes) abort();
  return bytes;
}

// No process has memory this high, so the host faults on these addresses. None is given twice, none
// adjoins another, and none is aligned to more than CUDA promises.
uint64_t fresh_address(uint64_t size) {
  static uint64_t next = (1ull << 55) + 256;
  uint64_t address = next;
  next += (size / 512 + 2) * 512;
  return address;
}

static int compare(const void *left, const void *right) {
  const Object *a = left, *b = right;
  return a->address + a->size <= b->address ? -1 : b->address + b->size <= a->address;
}

void *add_object(Kind kind, size_t struct_size, uint64_t address, uint64_t size) {
  Object *object = zeroed(struct_size);
  *object = (Object){.kind = kind, .address = address, .size = size, .context = current_context()};
  object->context_resets = object->context->resets;
  if (!tsearch(object, &table, compare)) abort();
  live[kind]++;
  knob.OBJECTS++;
  return object;
}

void *add_handle(Kind kind, size_t struct_size) {
  return add_object(kind, struct_size, fresh_address(1), 1);
}

void remove_object(Object *object) {
  tdelete(object, &table, compare);
  live[object->kind]--;
  knob.OBJECTS--;
  free(object);
}

// The last release of a context ends its objects. They stay in the table, to count as leaks.
void *object_at(uint64_t address) {
  Object key = {.address = address, .size = 1};
  Object **node = tfind(&key, &table, compare);
  return node && (*node)->context_resets == (*node)->context->resets ? *node : NULL;
}

bool has_object_in(uint64_t address, uint64_t size) {
  Object key = {.address = address, .size = size};
  return tfind(&key, &table, compare);
}

CUresult find_object(Kind kind, const void *handle, void *result) {
  Object *object = object_at((uint64_t)handle);
  if (!object || object->kind != kind || object->address != (uint64_t)handle) {
    return refuse(kind <= PINNED_MEMORY ? CUDA_ERROR_INVALID_VALUE : CUDA_ERROR_INVALID_HANDLE,
                  "%p is no live %s", handle, kind_names[kind]);
  }
  REQUIRE(object->context == current_context(), INVALID_CONTEXT, "the %s is another context's",
          kind_names[kind]);
  *(Object **)result = object;
  return CUDA_SUCCESS;
}

__attribute__((destructor)) static void report_leaks(void) {
  long long contexts = knob.OBJECTS;
  for (Kind kind = 0; kind < KINDS; kind++) {
    if (live[kind]) fprintf(stderr, "CUDA stand-in: leaked %ld %s(s)\n", live[kind], kind_names[kind]);
    contexts -= live[kind];
  }
  if (contexts) fprintf(stderr, "CUDA stand-in: leaked %lld context reference(s)\n", contexts);
}
