/* Prints what mpi.h says of each value that Abi.java has. A symbol's address is given by its name. */
#define _GNU_SOURCE
#include <dlfcn.h>
#include <mpi.h>
#include <stdint.h>
#include <stdio.h>

static void handle(const char *name, intptr_t value) {
  Dl_info place;
  if (dladdr((void *)value, &place) && (intptr_t)place.dli_saddr == value) {
    printf("%s %s\n", name, place.dli_sname);
  } else {
    printf("%s %ld\n", name, (long)value);
  }
}

int main(void) {
  handle("COMM_WORLD", (intptr_t)MPI_COMM_WORLD);
  handle("BYTE", (intptr_t)MPI_BYTE);
  handle("ERRORS_RETURN", (intptr_t)MPI_ERRORS_RETURN);
  printf("handles %zu %zu\n", sizeof(MPI_Comm), sizeof(MPI_Request));
  printf("STATUS_IGNORE %ld\n", (long)(intptr_t)MPI_STATUS_IGNORE);
  printf("THREAD_SERIALIZED %d\n", (int)MPI_THREAD_SERIALIZED);
  printf("SUCCESS %d\n", (int)MPI_SUCCESS);
  printf("text fits %d\n", MPI_MAX_LIBRARY_VERSION_STRING <= TEXT_BYTES && MPI_MAX_ERROR_STRING <= TEXT_BYTES &&
                               MPI_MAX_PROCESSOR_NAME <= TEXT_BYTES);
  return 0;
}
