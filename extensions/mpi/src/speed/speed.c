/* What Speed.java measures, in C on two ranks. Each line is a name and the median microseconds a call. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { SIDE = 128, RIMMED = SIDE + 2, DIRECTIONS = 27, STILL = 13, HUGE_PAGE = 2 << 20, MOST_BATCHES = 1 << 20 };

static int rank;
static double seconds;
static char *message;
static int message_bytes;
static double *field;
static MPI_Datatype edge[DIRECTIONS], rim[DIRECTIONS], slab_edge[6], slab_rim[6];

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The first half of the time warms up. */
static void measure(const char *name, void (*call)(void), int batch, double share) {
  static double times[MOST_BATCHES];
  int count = 0;
  double end = MPI_Wtime() + seconds;
  for (int more = 1; more;) {
    double start = MPI_Wtime();
    for (int k = 0; k < batch; k++) call();
    double now = MPI_Wtime();
    if (now > end - seconds / 2) times[count++] = now - start;
    more = now < end && count < MOST_BATCHES;
    MPI_Bcast(&more, 1, MPI_INT, 0, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
  }
  qsort(times, count, sizeof *times, ascending);
  if (rank == 0) printf("%s %.3f\n", name, times[count / 2] / batch * share * 1e6);
}

/* The size of the pages matters, so C tries both. Its best halo counts. */
static void *allocate(size_t bytes, int advice) {
  size_t rounded = (bytes / HUGE_PAGE + 1) * HUGE_PAGE;
  void *memory = aligned_alloc(HUGE_PAGE, rounded);
  madvise(memory, rounded, advice);
  return memset(memory, 1, rounded);
}

static void ping_pong(void) {
  if (rank == 0) MPI_Send(message, message_bytes, MPI_BYTE, 1, 0, MPI_COMM_WORLD);
  MPI_Recv(message, message_bytes, MPI_BYTE, 1 - rank, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  if (rank == 1) MPI_Send(message, message_bytes, MPI_BYTE, 0, 0, MPI_COMM_WORLD);
}

/* The layer `depth` cells inside the array on one side. Axes below `whole_axes` keep their rims. */
static MPI_Datatype layer(const int steps[3], int depth, int whole_axes) {
  int sizes[3] = {RIMMED, RIMMED, RIMMED}, parts[3], starts[3];
  for (int axis = 0; axis < 3; axis++) {
    parts[axis] = steps[axis] ? 1 : axis < whole_axes ? RIMMED : SIDE;
    starts[axis] = steps[axis] < 0 ? depth : steps[axis] > 0 ? RIMMED - 1 - depth : axis >= whole_axes;
  }
  MPI_Datatype type;
  MPI_Type_create_subarray(3, sizes, parts, starts, MPI_ORDER_C, MPI_DOUBLE, &type);
  MPI_Type_commit(&type);
  return type;
}

/* The grid is periodic, and split along its first axis. */
static void halo_at_once(void) {
  MPI_Request requests[2 * DIRECTIONS];
  int count = 0;
  for (int d = 0; d < DIRECTIONS; d++) {
    if (d == STILL) continue;
    int peer = d / 9 == 1 ? rank : 1 - rank;
    MPI_Irecv(field, 1, rim[DIRECTIONS - 1 - d], peer, d, MPI_COMM_WORLD, &requests[count++]);
    MPI_Isend(field, 1, edge[d], peer, d, MPI_COMM_WORLD, &requests[count++]);
  }
  MPI_Waitall(count, requests, MPI_STATUSES_IGNORE);
}

/* The usual way to get edges and corners from six messages. */
static void halo_by_axis(void) {
  for (int side = 0; side < 6; side++) {
    int peer = side < 2 ? 1 - rank : rank;
    MPI_Sendrecv(field, 1, slab_edge[side], peer, side, field, 1, slab_rim[side ^ 1], peer, side, MPI_COMM_WORLD,
                 MPI_STATUS_IGNORE);
  }
}

static void sum(void) {
  double part = 1.0 / 3, total;
  MPI_Allreduce(&part, &total, 1, MPI_DOUBLE, MPI_SUM, MPI_COMM_WORLD);
}

int main(int count, char **arguments) {
  MPI_Init(&count, &arguments);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  seconds = atof(arguments[1]);
  for (int d = 0; d < DIRECTIONS; d++) {
    int steps[3] = {d / 9 - 1, d / 3 % 3 - 1, d % 3 - 1};
    edge[d] = layer(steps, 1, 0);
    rim[d] = layer(steps, 0, 0);
  }
  for (int side = 0; side < 6; side++) {
    int steps[3] = {0, 0, 0};
    steps[side / 2] = side % 2 ? 1 : -1;
    slab_edge[side] = layer(steps, 1, side / 2);
    slab_rim[side] = layer(steps, 0, side / 2);
  }
  for (int huge = 0; huge < 2; huge++) {
    int advice = huge ? MADV_HUGEPAGE : MADV_NOHUGEPAGE;
    message_bytes = 1 << 20;
    message = allocate(message_bytes, advice);
    field = allocate(sizeof(double) * RIMMED * RIMMED * RIMMED, advice);
    measure(huge ? "huge" : "large", ping_pong, 5, 0.5);
    measure("halo", halo_at_once, 2, 1);
    measure("halo", halo_by_axis, 2, 1);
  }
  message_bytes = 8;
  measure("small", ping_pong, 50, 0.5);
  measure("sum", sum, 50, 1);
  MPI_Finalize();
  return 0;
}
