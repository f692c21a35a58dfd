package dev.ferry.mpi;

import static java.util.Objects.requireNonNull;

import java.util.Optional;

/** Runs this process's part of an MPI job. */
public final class Mpi {
  /**
   * What each rank runs.
   *
   * @param <E> the checked exception that it may throw
   */
  @FunctionalInterface
  public interface Program<E extends Exception> {
    /** Does one rank's work. {@code world} ends when this returns. */
    void run(World world) throws E;
  }

  private Mpi() {}

  /**
   * Starts MPI, runs {@code program} on this thread, waits for every rank's program to end, and
   * finalizes MPI. If the program throws, or the JVM exits inside it, the cause is printed with the
   * rank, and the whole job is aborted with status 1.
   *
   * <p>The library is the one that suits the launcher, or the file that {@code -Dferry.mpi.library}
   * names. Without that property, a process that has no launcher or is its job's only rank loads no
   * library. Its world has one rank, an exception reaches the caller, and it may call this again.
   *
   * @throws MpiException if the library cannot be loaded, or does not belong to the launcher
   * @throws IllegalStateException if this process has started MPI before, which MPI forbids
   * @throws IllegalArgumentException if a {@code ferry.mpi.*} property or a launcher's variable is
   *     malformed
   */
  public static <E extends Exception> void run(Program<E> program) throws E {
    requireNonNull(program, "program");
    Settings settings = Settings.of(System.getProperties());
    Launcher launcher = Launcher.of(System.getenv());
    Optional<String> library = settings.library();
    if (launcher.isAlone() && library.isEmpty()) {
      run(InProcess.ranks(1, Transport.PIECE_BYTES).getFirst(), settings, program);
    } else {
      Job job = Job.join(launcher, settings);
      run(job.transport(), settings, program);
      job.leave();
    }
  }

  static <E extends Exception> void run(Transport transport, Settings settings, Program<E> program)
      throws E {
    World world = new World(transport, settings);
    try {
      program.run(world);
      world.end();
    } catch (Throwable thrown) {
      // Finalizing would wait for ranks that are waiting for this one.
      transport.abort(thrown);
      throw thrown;
    } finally {
      world.release();
    }
  }
}
