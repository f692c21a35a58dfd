// What kernels print. As on a GPU, it waits in a buffer for a synchronize call: a query is not one.
#include <stdarg.h>

#include "stand_in.h"

static FILE *pending;
static char *text;
static size_t size;

int stand_in_printf(const char *format, ...) {
  if (!pending) pending = open_memstream(&text, &size);
  va_list arguments;
  va_start(arguments, format);
  int written = vfprintf(pending, format, arguments);
  va_end(arguments);
  return written;
}

void flush_output(void) {
  if (!pending) return;
  fclose(pending);
  pending = NULL;
  fwrite(text, 1, size, stdout);
  fflush(stdout);
  free(text);
}
