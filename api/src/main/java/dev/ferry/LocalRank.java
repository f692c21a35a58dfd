package dev.ferry;

import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** This process's rank among the {@code size} that a launcher started on its node (SELECT-4). */
record LocalRank(int rank, int size) {
  private record Launcher(String rankVariable, String sizeVariable) {}

  /** MPI launchers come before Slurm, whose variables they inherit from the job's first task. */
  private static final List<Launcher> MPI_LAUNCHERS =
      List.of(
          new Launcher("OMPI_COMM_WORLD_LOCAL_RANK", "OMPI_COMM_WORLD_LOCAL_SIZE"),
          new Launcher("MV2_COMM_WORLD_LOCAL_RANK", "MV2_COMM_WORLD_LOCAL_SIZE"),
          new Launcher("MPI_LOCALRANKID", "MPI_LOCALNRANKS"));

  private static final Pattern SLURM_GROUP = Pattern.compile("(\\d{1,9})(?:\\(x(\\d{1,9})\\))?");

  static LocalRank of(Map<String, String> environment) {
    for (Launcher launcher : MPI_LAUNCHERS) {
      if (!text(environment, launcher.rankVariable()).isEmpty()) {
        int rank = number(environment, launcher.rankVariable());
        int size = number(environment, launcher.sizeVariable());
        if (size != 0 && rank >= size) {
          throw new IllegalArgumentException(
              "%s is %s, which is not below %s, %s."
                  .formatted(launcher.rankVariable(), rank, launcher.sizeVariable(), size));
        }
        return new LocalRank(rank, Math.max(size, rank + 1));
      }
    }
    int rank = number(environment, "SLURM_LOCALID");
    return new LocalRank(rank, Math.max(slurmTasksOnNode(environment), rank + 1));
  }

  /** Returns how many ranks fall to place {@code place} when dealt over {@code devices}. */
  int sharing(int place, int devices) {
    return Math.max(1, Math.ceilDiv(size - place, devices));
  }

  /** Reads a list such as "4(x2),3": two nodes with four tasks, then one with three. */
  private static int slurmTasksOnNode(Map<String, String> environment) {
    String variable = "SLURM_STEP_TASKS_PER_NODE";
    String groups = text(environment, variable);
    if (groups.isEmpty()) {
      return 0;
    }
    long node = number(environment, "SLURM_NODEID");
    for (String group : groups.split(",", -1)) {
      Matcher parts = SLURM_GROUP.matcher(group);
      if (!parts.matches()) {
        break;
      }
      node -= parts.group(2) == null ? 1 : Integer.parseInt(parts.group(2));
      if (node < 0) {
        return Integer.parseInt(parts.group(1));
      }
    }
    throw new IllegalArgumentException(
        "%s is '%s', which gives no task count for SLURM_NODEID %s."
            .formatted(variable, environment.get(variable), number(environment, "SLURM_NODEID")));
  }

  private static int number(Map<String, String> environment, String variable) {
    String text = text(environment, variable);
    if (!text.matches("\\d{0,9}")) {
      throw new IllegalArgumentException(
          "%s is '%s', but must be a whole number from 0 up."
              .formatted(variable, environment.get(variable)));
    }
    return text.isEmpty() ? 0 : Integer.parseInt(text);
  }

  private static String text(Map<String, String> environment, String variable) {
    return Spelling.fold(environment.getOrDefault(variable, ""));
  }
}
