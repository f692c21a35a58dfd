// Runs a grid on the calling thread, forwards or backwards by the seed. In a kernel with barriers,
// each GPU thread is a fiber that runs alone as far as the next one, so a missing barrier shows.
#include <setjmp.h>
#include <ucontext.h>

#include "stand_in.h"

#define MAX_FIBERS 1024
#define FIBER_STACK_BYTES (64 << 10)

typedef struct {
  jmp_buf resume_at;
  bool created, finished;
  uint64_t shuffles;
  long long offered[2]; // a fiber may be one shuffle ahead of the one that reads it
} Fiber;

Position stand_in_position;

static Fiber fibers[MAX_FIBERS], *running;
static jmp_buf scheduler, trapped;
static const HostKernel *kernel;
static void **values;
static bool backwards;

static unsigned nth(unsigned index, unsigned count) { return backwards ? count - 1 - index : index; }

// After the first entry, switches use _longjmp, since swapcontext makes a system call.
void stand_in_barrier(void) {
  if (!running) stand_in_trap();
  if (!_setjmp(running->resume_at)) _longjmp(scheduler, 1);
}

void stand_in_trap(void) { _longjmp(trapped, 1); }

long long stand_in_shuffle(long long bits, int lane) {
  uint64_t turn = running->shuffles++;
  running->offered[turn & 1] = bits;
  stand_in_barrier();
  unsigned thread = (stand_in_position.thread.x & ~31u) | (lane & 31);
  const Fiber *other = &fibers[nth(thread, stand_in_position.block_size.x)];
  if (other->shuffles <= turn) stand_in_trap();
  return other->offered[turn & 1];
}

static void fiber_main(void) {
  for (;;) {
    kernel->run_thread(values);
    running->finished = true;
    stand_in_barrier();
  }
}

static void resume(Fiber *fiber) {
  running = fiber;
  if (_setjmp(scheduler)) return;
  if (running->created) _longjmp(running->resume_at, 1);
  running->created = true;
  static ucontext_t start;
  getcontext(&start);
  start.uc_stack = (stack_t){.ss_sp = zeroed(FIBER_STACK_BYTES), .ss_size = FIBER_STACK_BYTES};
  makecontext(&start, fiber_main, 0);
  setcontext(&start);
}

static void run_block_of_fibers(unsigned threads) {
  for (unsigned t = 0; t < threads; t++) {
    fibers[t].finished = false;
    fibers[t].shuffles = 0;
  }
  for (bool unfinished = true; unfinished;) {
    unfinished = false;
    for (unsigned t = 0; t < threads; t++) {
      if (fibers[t].finished) continue;
      stand_in_position.thread.x = nth(t, threads);
      resume(&fibers[t]);
      unfinished |= !fibers[t].finished;
    }
  }
  running = NULL;
}

static void run_block(unsigned threads) {
  for (unsigned t = 0; t < threads; t++) {
    stand_in_position.thread.x = nth(t, threads);
    kernel->run_thread(values);
  }
}

bool run_grid(const HostKernel *launched, Dim grid_size, Dim block_size, void **arguments) {
  kernel = launched;
  values = arguments;
  backwards = random_below(2);
  stand_in_position = (Position){.block_size = block_size, .grid_size = grid_size};
  if (_setjmp(trapped)) return false;
  for (unsigned b = 0; b < stand_in_position.grid_size.x; b++) {
    stand_in_position.block.x = nth(b, stand_in_position.grid_size.x);
    (kernel->has_barriers ? run_block_of_fibers : run_block)(stand_in_position.block_size.x);
  }
  return true;
}
