// A strict stand-in for libcuda.so.1, for tests: see docs/drivers.md. One lock guards its state.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_types.h"
#include "host_kernel.h"

#define MAX_DEVICES 8
#define MAX_PITCH 2147483647
#define DIRT 0xD7

// knobs.c: set from FERRY_STAND_IN_<name>, or by a test while it runs.

#define KNOBS(X)                                                                                   \
  X(SEED, 1)                                                                                       \
  X(DEVICES, 2)                                                                                    \
  X(MEMORY, 8LL << 30)                                                                             \
  X(MODULE_BYTES, 0)                                                                               \
  X(STACK_BYTES, 0)                                                                                \
  X(DRIVER_VERSION, 13000)                                                                         \
  X(COMPUTE_CAPABILITY, 90)                                                                        \
  X(COMPUTE_MODE, 0)                                                                               \
  X(PEER_ACCESS, 1)                                                                                \
  X(BACKLOG, 65536)                                                                                \
  X(INIT_STATUS, 0)                                                                                \
  X(IDLE, 0)                                                                                       \
  X(JIT_STATUS, 0)                                                                                 \
  X(PITCHED_STATUS, 0)                                                                             \
  X(MEMCPY_NODE_STATUS, 0)                                                                         \
  X(OUT_OF_MEMORY_AT, 0)                                                                           \
  X(FAIL_AT, 0)                                                                                    \
  X(GLITCH_AT, 0)                                                                                  \
  X(DROP_WAITS, 0)                                                                                 \
  X(DROP_EDGES, 0)                                                                                 \
  X(DROP_CONTEXT_SWITCHES, 0)                                                                      \
  X(FAILURE, 0)                                                                                    \
  X(REFUSALS, 0)                                                                                   \
  X(OBJECTS, 0)                                                                                    \
  X(COPIES, 0)                                                                                     \
  X(PEER_ACCESSES, 0)                                                                              \
  X(LAUNCHES, 0)                                                                                   \
  X(GRAPH_LAUNCHES, 0)                                                                             \
  X(TILED_LAUNCHES, 0)

#define KNOB_FIELD(name, initial) long long name;
extern struct Knobs {
  KNOBS(KNOB_FIELD)
} knob;

unsigned random_below(unsigned bound);

// calls.c: what every entry point does first.

#define TRY(call)                                                                                  \
  do {                                                                                             \
    CUresult status_ = (call);                                                                     \
    if (status_ != CUDA_SUCCESS) return status_;                                                   \
  } while (0)
#define REQUIRE(condition, status, ...)                                                            \
  do {                                                                                             \
    if (!(condition)) return refuse(CUDA_ERROR_##status, __VA_ARGS__);                             \
  } while (0)
#define LOCK() __attribute__((cleanup(unlock), unused)) int locked_ = lock(__func__)
// A call in the current context. One that queues work is safe beside a graph capture, and one that
// releases something goes on after a sticky error.
#define ENTER()                                                                                    \
  ENTER_TO_QUEUE();                                                                                \
  TRY(check_capture())
#define ENTER_TO_QUEUE()                                                                           \
  LOCK();                                                                                          \
  TRY(enter());                                                                                    \
  TRY(sticky_error());                                                                             \
  TRY(injected_glitch())
#define ENTER_TO_RELEASE()                                                                         \
  LOCK();                                                                                          \
  TRY(enter());                                                                                    \
  TRY(check_capture())
#define RETURN_IF_IDLE()                                                                           \
  if (knob.IDLE) return CUDA_SUCCESS

int lock(const char *call);
void unlock(int *locked);
CUresult enter(void);
CUresult sticky_error(void);
CUresult injected_shortage(void);
CUresult injected_glitch(void);
__attribute__((format(printf, 2, 3))) CUresult refuse(CUresult status, const char *format, ...);
void fail_for_good(CUresult status, const char *why);

// devices.c, contexts.c and captures.c

#define MAX_CONTEXTS 64

typedef struct {
  int device;
  long references, resets;
  uint64_t stack_bytes;
  bool reaches[MAX_CONTEXTS];
} Context;

CUresult check_initialized(void);
CUresult check_device(CUdevice device);
CUresult check_context(void);
CUresult check_capture(void);
Context *current_context(void);
// Returns whether the current context may touch device memory of `owner`, and counts it if a peer.
bool try_access(const Context *owner);

// objects.c: everything that has a handle or an address. A stale one finds nothing.

typedef enum {
  DEVICE_MEMORY, PINNED_MEMORY, STREAM, EVENT, MODULE, FUNCTION, GRAPH, EXECUTABLE_GRAPH, KINDS
} Kind;

typedef struct {
  Kind kind;
  uint64_t address, size;
  Context *context;
  long context_resets, queued_uses;
} Object;

void *zeroed(size_t size);
uint64_t fresh_address(uint64_t size);
void *add_object(Kind kind, size_t struct_size, uint64_t address, uint64_t size);
void *add_handle(Kind kind, size_t struct_size);
void remove_object(Object *object);
void *object_at(uint64_t address);
bool has_object_in(uint64_t address, uint64_t size);
// Stores the object of that kind that starts at `handle`, in the current context, in *result.
CUresult find_object(Kind kind, const void *handle, void *result);

// memory.c and backing.c

typedef struct {
  Object object;
  char *bytes;
  // The caller's own memory, from cuMemHostRegister.
  bool is_registered, is_read_only;
} Memory;

// Bytes that queued work touches. `object` is null for pageable memory.
typedef struct {
  Object *object;
  char *start;
  uint64_t size;
  bool writes;
} Access;

CUresult take_device_bytes(const Context *context, uint64_t size);
void return_device_bytes(const Context *context, uint64_t size);
CUresult resolve(uint64_t address, uint64_t size, Access *access);
char *map_dirty(uint64_t size);
void unmap_dirty(char *bytes, uint64_t size);
bool margins_intact(const char *bytes, uint64_t size);

// schedule.c and streams.c

// The work that a stream was given up to a ticket. Tickets rise across all streams.
typedef struct {
  uint64_t stream, ticket;
} Point;

typedef struct Work {
  struct Work *next;
  uint64_t ticket;
  Point awaited;
  void (*run)(struct Work *);
  void *data;
  unsigned access_count;
  Access accesses[];
} Work;

typedef struct Stream {
  Object object;
  int priority;
  bool blocking, destroyed;
  Work *first, *last;
  long backlog;
  struct Stream *next_busy;
} Stream;

// Stores null for the default stream, whose work runs at once.
CUresult find_stream(CUstream handle, Stream **stream);
Work *new_work(void (*run)(Work *), size_t data_size, unsigned access_count);
CUresult submit(Stream *stream, Work *work);
Point end_of(const Stream *stream);
bool is_reached(Point point);
void run_to(Point point);
void run_context(const Context *context);
void drop_all_work(void);

// modules.c, host_compiler.c and threads.c

typedef struct Function {
  Object object;
  Object *module;
  const HostKernel *kernel;
  struct Function *next;
} Function;

const HostKernel *compile_for_host(const char *name);
// Returns false if a thread trapped.
bool run_grid(const HostKernel *kernel, Dim grid_size, Dim block_size, void **values);

// graphs.c, and what captures.c and launches.c do for graphs

// Queues the call whose arguments a node has kept.
typedef CUresult (*Enqueue)(const void *arguments, CUstream stream);

// What every call that adds a node starts with.
typedef struct {
  CUgraphNode *result;
  CUgraph graph;
  const CUgraphNode *dependencies;
  size_t dependency_count;
} NewNode;

CUgraph new_graph(void);
CUresult check_is_current(CUcontext context);
CUresult destroy_graph(Kind kind, const void *handle);
CUresult add_node(NewNode where, Enqueue enqueue, const void *arguments, size_t size);
bool is_capturing(CUstream stream);
CUresult add_captured_node(Enqueue enqueue, const void *arguments, size_t size);
CUresult reserve_stacks(void);

// output.c

void flush_output(void);
