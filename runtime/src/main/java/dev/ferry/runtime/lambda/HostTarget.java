package dev.ferry.runtime.lambda;

import com.google.common.collect.MapMaker;
import dev.ferry.compiler.ir.Program;
import java.lang.ref.WeakReference;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Runs programs as JVM bytecode, for any driver that runs on the host. All devices share it. */
final class HostTarget implements Target {
  private static final Map<Program, Loaded> PLAIN = new MapMaker().weakKeys().makeMap();
  private static final Map<Program, Loaded> CHECKED = new MapMaker().weakKeys().makeMap();

  private final boolean checksRaces;

  /**
   * A look into the map is a tenth of a tiny launch, so the last answer is tried first. Any will
   * do.
   */
  private @Nullable Loaded last;

  private record Loaded(WeakReference<Program> program, Executable executable) {}

  HostTarget(boolean checksRaces) {
    this.checksRaces = checksRaces;
  }

  @Override
  public Executable load(Program program) {
    Loaded loaded = last;
    if (loaded != null && loaded.program().refersTo(program)) {
      return loaded.executable();
    }
    Map<Program, Loaded> all = checksRaces ? CHECKED : PLAIN;
    loaded = all.get(program);
    if (loaded == null) {
      loaded = new Loaded(new WeakReference<>(program), new HostExecutable(program, checksRaces));
      all.put(program, loaded);
    }
    last = loaded;
    return loaded.executable();
  }
}
