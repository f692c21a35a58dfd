// Builds a user's kernel for the host, from the source that the backend gave NVRTC and also wrote to
// FERRY_CUDA_DUMP. A kernel's name holds the hash of its source, so the name keys the cache.
#include <dlfcn.h>
#include <errno.h>
#include <libgen.h>
#include <limits.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "stand_in.h"

#define FORMAT(variable, ...)                                                                      \
  char variable[2 * PATH_MAX];                                                                     \
  snprintf(variable, sizeof variable, __VA_ARGS__)

static bool succeeds(char *const command[]) {
  pid_t child;
  int status;
  if (posix_spawnp(&child, command[0], NULL, NULL, command, environ) != 0) return false;
  while (waitpid(child, &status, 0) < 0) {
    if (errno != EINTR) return false;
  }
  return status == 0;
}

static void build(const char *home, const char *name, const char *library) {
  const char *dump = getenv("FERRY_CUDA_DUMP");
  if (!dump) return;
  FORMAT(source, "-DFERRY_SOURCE=\"%s.cu\"", name);
  FORMAT(entry, "-DFERRY_ENTRY=%s", name);
  FORMAT(wrapper, "%s/user_kernel.cpp", home);
  FORMAT(driver, "%s/libcuda.so.1", home);
  FORMAT(draft, "%s/kernels/%s.%d.draft", home, name, gettid());
  // The flags are in a file, because device_code.h was precompiled with the same ones. They allow
  // what NVRTC has judged already, and their checks call undefined.c, in place of GCC's library.
  FORMAT(flags, "@%s/user_kernel.flags", home);
  char *const command[] = {"g++", flags, "-shared", "-iquote", (char *)dump, source, entry, wrapper,
                           driver, "-nodefaultlibs", "-lm", "-lc", "-lgcc", "-o", draft, NULL};
  if (succeeds(command)) rename(draft, library);
}

const HostKernel *compile_for_host(const char *name) {
  Dl_info self;
  char path[PATH_MAX];
  if (!dladdr(&knob, &self) || !realpath(self.dli_fname, path)) return NULL;
  const char *home = dirname(path);
  FORMAT(library, "%s/kernels/%s.so", home, name);
  if (access(library, R_OK) != 0) build(home, name, library);
  void *loaded = dlopen(library, RTLD_NOW);
  return loaded ? dlsym(loaded, "stand_in_kernel") : NULL;
}
