package dev.ferry.tck.rig;

import dev.ferry.Recording;
import dev.ferry.Stream;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Operations on shadowed arrays, which are recorded once and then replayed in the shadows too. */
public final class Routine {
  private record Operation(String source, Consumer<Stream> call, Runnable model) {}

  private final Rig rig;
  private final String name;
  private final List<Operation> operations = new ArrayList<>();
  private @Nullable Recording recording;

  /** Starts with no operations. What a failure shows calls the recording {@code name}. */
  public Routine(Rig rig, String name) {
    this.rig = rig;
    this.name = name;
  }

  /** Adds a copy. */
  public <T> Routine copy(Shadowed<T> source, Shadowed<T> target) {
    return append(
        "s.copy(%s, %s);".formatted(source, target),
        stream -> stream.copy(source.array(), target.array()),
        () -> target.expectCopyOf(source));
  }

  /** Adds a fill. */
  public <T> Routine fill(Shadowed<T> target, T value) {
    return append(
        "s.fill(%s, %s);".formatted(target, Literal.of(value)),
        stream -> stream.fill(target.array(), value),
        () -> target.expectAll(value));
  }

  /** Adds a launch that adds {@code n} to each element of a contiguous device view. */
  public Routine add(int n, Shadowed<Integer> target) {
    long items = target.array().length();
    return append(
        "s.launch(Kernels.ADD, %s, %s, %s);".formatted(items, n, target),
        stream -> stream.launch(Kernels.ADD, items, n, target.array()),
        () -> target.expectEach(value -> value + n));
  }

  private Routine append(String source, Consumer<Stream> call, Runnable model) {
    operations.add(new Operation(source, call, model));
    return this;
  }

  /** Returns the recording, which the first call makes. The rig closes it. */
  public Recording recording() {
    if (recording == null) {
      List<String> lines = operations.stream().map(Operation::source).toList();
      rig.note("var %s = device.record(s -> { %s });".formatted(name, String.join(" ", lines)));
      recording =
          rig.keep(rig.device().record(s -> operations.forEach(each -> each.call().accept(s))));
    }
    return recording;
  }

  /** Replays it on {@code stream}, and in the shadows. */
  public void replay(Stream stream) {
    Recording made = recording();
    rig.note("%s.replay(%s);".formatted(rig.variable(stream), name));
    operations.forEach(each -> each.model().run());
    stream.replay(made);
  }

  /** Closes the recording. */
  public void close() {
    Recording made = recording();
    rig.note(name + ".close();");
    made.close();
  }
}
