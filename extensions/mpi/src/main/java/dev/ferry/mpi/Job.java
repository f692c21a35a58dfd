package dev.ferry.mpi;

import static java.util.Objects.requireNonNull;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/** This process's membership of an MPI job, which it can have once. */
final class Job {
  private static final AtomicBoolean STARTED = new AtomicBoolean();

  /** MPI wants one OS thread to start and finalize it, and the caller must be free to watch. */
  private final ExecutorService mainThread =
      Executors.newSingleThreadExecutor(Thread.ofPlatform().name("ferry-mpi").daemon().factory());

  private final Thread exitHook = new Thread(this::onExit, "ferry-mpi-exit");
  private final Settings settings;
  private final Library library;

  private Job(SharedObject object, Settings settings) {
    this.settings = settings;
    library = watch("MPI_Init", () -> new Library(object));
  }

  /** Starts the library that suits the launcher, and waits for the other ranks to do so. */
  static Job join(Launcher launcher, Settings settings) {
    SharedObject object = load(launcher, settings);
    if (STARTED.getAndSet(true)) {
      throw new IllegalStateException(
          "MPI can be started once in a process. Do all of the work in one Mpi.run.");
    }
    // A few builds do work with the other launcher. Most end the process, with an obscure message.
    if (launcher.isForeignTo(object.abi())) {
      System.getLogger("dev.ferry")
          .log(
              System.Logger.Level.WARNING,
              "This process was started by %s, but %s is of another family, so MPI may not start."
                  .formatted(launcher.name(), object.file()));
    }
    Job job = new Job(object, settings);
    int size = job.library.size();
    if (size != launcher.size().orElse(size)) {
      job.stop();
      throw new MpiException(
          ("This process was started by %s, but %s sees a world of %s. The library does not belong"
                  + " to the launcher: use its own launcher, or name another with -D%s.")
              .formatted(launcher.name(), job.library.library(), size, Settings.LIBRARY));
    }
    Runtime.getRuntime().addShutdownHook(job.exitHook);
    return job;
  }

  private static SharedObject load(Launcher launcher, Settings settings) {
    List<String> reasons = new ArrayList<>();
    for (String file : settings.library().map(List::of).orElse(launcher.libraries())) {
      try {
        SharedObject object = SharedObject.load(file);
        var _ = object.find("MPI_Init_thread");
        return object;
      } catch (MpiException e) {
        reasons.add(String.valueOf(e.getMessage()));
      }
    }
    throw new MpiException(
        ("This process was started by %s, but its MPI library cannot be used: %s. Put the library"
                + " on LD_LIBRARY_PATH, or name its file with -D%s.")
            .formatted(launcher.name(), String.join("; ", reasons), Settings.LIBRARY));
  }

  Transport transport() {
    return library;
  }

  /** Finalizes MPI, after every rank has ended its program. */
  void leave() {
    Runtime.getRuntime().removeShutdownHook(exitHook);
    stop();
  }

  private void stop() {
    watch("MPI_Finalize", Executors.callable(library::stop));
    mainThread.shutdown();
  }

  private <T> T watch(String function, Callable<T> call) {
    Future<T> result = mainThread.submit(call);
    Wait wait =
        new Wait(
            settings,
            "Process " + ProcessHandle.current().pid(),
            () -> "in " + function + ", which every rank must reach",
            timeout -> {
              // The library is busy, so the launcher has to end the other ranks.
              System.err.println(timeout.getMessage());
              Runtime.getRuntime().halt(1);
            });
    while (!result.isDone()) {
      wait.doze();
    }
    if (result.state() == Future.State.SUCCESS) {
      return result.resultNow();
    }
    Throwable thrown = requireNonNull(result.exceptionNow());
    throw thrown instanceof RuntimeException unchecked
        ? unchecked
        : new MpiException(function + " failed", thrown);
  }

  /** Some launchers take a status of 0 for success, although the rank left the others waiting. */
  private void onExit() {
    library.allowExit();
    Collection<StackTraceElement[]> stacks = Thread.getAllStackTraces().values();
    // A signal gives a status of its own, and is how a launcher ends the rest of an aborted job.
    if (stacks.stream().noneMatch(stack -> isIn(stack, "java.lang.Terminator"))) {
      MpiException exit = new MpiException("The JVM exited inside Mpi.run");
      exit.setStackTrace(
          stacks.stream()
              .filter(stack -> isIn(stack, "java.lang.Shutdown"))
              .flatMap(Arrays::stream)
              .dropWhile(frame -> !frame.getClassName().equals("java.lang.Runtime"))
              .toArray(StackTraceElement[]::new));
      library.abort(exit);
    }
  }

  private static boolean isIn(StackTraceElement[] stack, String className) {
    return Arrays.stream(stack).anyMatch(frame -> frame.getClassName().startsWith(className));
  }
}
