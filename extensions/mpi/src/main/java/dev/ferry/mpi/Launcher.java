package dev.ferry.mpi;

import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.stream.Stream;

/**
 * What started this process, as its variables tell.
 *
 * @param size the ranks of the job, if the launcher says
 * @param libraries the files that may suit it, the likeliest first
 */
record Launcher(String name, OptionalInt size, List<String> libraries) {
  private static final List<String> OPEN_MPI = List.of("libmpi.so.40");
  private static final List<String> MPICH =
      List.of("libmpi.so.12", "libmpich.so.12", "libmpi_abi.so.1");
  private static final List<String> ANY = Stream.concat(OPEN_MPI.stream(), MPICH.stream()).toList();

  private record Kind(String name, String sizeVariable, List<String> libraries) {}

  /** MPI's own come before Slurm, whose variables they inherit from the job's first task. */
  private static final List<Kind> KINDS =
      List.of(
          new Kind("Open MPI's launcher", "OMPI_COMM_WORLD_SIZE", OPEN_MPI),
          new Kind("MVAPICH's launcher", "MV2_COMM_WORLD_SIZE", MPICH),
          new Kind("a launcher for MPICH", "PMI_SIZE", MPICH),
          new Kind("Slurm", "SLURM_STEP_NUM_TASKS", ANY));

  static Launcher of(Map<String, String> environment) {
    for (Kind kind : KINDS) {
      String text = environment.getOrDefault(kind.sizeVariable(), "").strip();
      if (text.isEmpty()) {
        continue;
      }
      if (!text.matches("0*[1-9]\\d{0,8}")) {
        throw new IllegalArgumentException(
            "%s is '%s', but must be a whole number from 1 up."
                .formatted(kind.sizeVariable(), text));
      }
      return new Launcher(
          "%s (%s=%s)".formatted(kind.name(), kind.sizeVariable(), text),
          OptionalInt.of(Integer.parseInt(text)),
          kind.libraries());
    }
    if (environment.containsKey("PMIX_RANK") || environment.containsKey("PMI_RANK")) {
      return new Launcher("a launcher that speaks PMI", OptionalInt.empty(), ANY);
    }
    return new Launcher("no launcher", OptionalInt.empty(), List.of());
  }

  /** Returns whether a library with {@code abi} is the rival of those that suit this launcher. */
  boolean isForeignTo(Abi abi) {
    return libraries.equals(OPEN_MPI)
        ? abi == Abi.MPICH
        : libraries.equals(MPICH) && abi == Abi.OPEN_MPI;
  }

  /** Returns whether there is known to be no other rank. */
  boolean isAlone() {
    return libraries.isEmpty() || size.orElse(0) == 1;
  }
}
