package dev.ferry.runtime.lambda;

import com.google.common.collect.MapMaker;
import dev.ferry.compiler.ir.Program;
import java.util.Map;

/** Runs programs as JVM bytecode, for any driver that runs on the host. All devices share it. */
final class HostTarget implements Target {
  private static final Map<Program, Executable> PLAIN = new MapMaker().weakKeys().makeMap();
  private static final Map<Program, Executable> CHECKED = new MapMaker().weakKeys().makeMap();

  private final boolean checksRaces;

  HostTarget(boolean checksRaces) {
    this.checksRaces = checksRaces;
  }

  @Override
  public Executable load(Program program) {
    Map<Program, Executable> loaded = checksRaces ? CHECKED : PLAIN;
    Executable executable = loaded.get(program);
    if (executable == null) {
      executable = new HostExecutable(program, checksRaces);
      loaded.put(program, executable);
    }
    return executable;
  }
}
