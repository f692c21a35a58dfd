// Settings and counters.
#include "stand_in.h"

#define KNOB_INITIAL(name, initial) initial,
struct Knobs knob = {KNOBS(KNOB_INITIAL)};

static void read_variable(const char *variable, long long *value) {
  const char *text = getenv(variable);
  if (!text || !*text) return;
  char *end;
  *value = strtoll(text, &end, 10);
  if (*end) {
    fprintf(stderr, "CUDA stand-in: %s is '%s', which is not a whole number\n", variable, text);
    _Exit(2);
  }
}

__attribute__((constructor)) static void read_environment(void) {
#define KNOB_READ(name, initial) read_variable("FERRY_STAND_IN_" #name, &knob.name);
  KNOBS(KNOB_READ)
}

// Lets a test read and set a knob while no other thread calls the driver.
long long *stand_in_knob(const char *wanted) {
#define KNOB_FIND(name, initial)                                                                   \
  if (!strcmp(wanted, #name)) return &knob.name;
  KNOBS(KNOB_FIND)
  return NULL;
}

unsigned random_below(unsigned bound) {
  knob.SEED = (long long)((uint64_t)knob.SEED * 6364136223846793005u + 1442695040888963407u);
  return ((uint64_t)knob.SEED >> 33) % bound;
}
