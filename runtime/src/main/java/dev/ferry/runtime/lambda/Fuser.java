package dev.ferry.runtime.lambda;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.Fusion;
import dev.ferry.compiler.c.Style;
import dev.ferry.runtime.device.QueuedStep;
import dev.ferry.runtime.device.Work;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

/**
 * Makes one launch of each row of a recording's lambdas whose items do not depend on each other.
 */
final class Fuser implements Function<List<QueuedStep>, List<Work>> {
  /** Each costs a compilation, and a long recording may join its lambdas in very many ways. */
  private static final int MAX_PROGRAMS = 8;

  private final Target target;
  private final Style style;
  private final Map<Object, Executable> loaded = new HashMap<>();

  Fuser(Target target, Style style) {
    this.target = target;
    this.style = style;
  }

  @Override
  public List<Work> apply(List<QueuedStep> steps) {
    List<Work> work = new ArrayList<>();
    for (int next = 0; next < steps.size(); ) {
      Chain chain = new Chain(style);
      int end = next;
      while (end < steps.size()
          && steps.get(end) instanceof ForEachStep step
          && chain.tryAdd(step.call(), requireNonNull(step.program()))) {
        end++;
      }
      Fusion<?> fusion = chain.fusion();
      if (end - next > 1 && (loaded.size() < MAX_PROGRAMS || loaded.containsKey(fusion.key()))) {
        work.add(
            chain.runBy(loaded.computeIfAbsent(fusion.key(), _ -> target.load(fusion.program()))));
      } else {
        end = Math.max(end, next + 1);
        work.addAll(steps.subList(next, end));
      }
      next = end;
    }
    return work;
  }
}
