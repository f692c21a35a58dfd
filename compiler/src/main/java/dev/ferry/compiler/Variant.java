package dev.ferry.compiler;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.fold.FoldInputs;
import dev.ferry.compiler.fold.Folds;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.pass.FastAxis;
import org.jspecify.annotations.Nullable;

/** A kernel with just the checks that some launches need, and the programs that run it. */
public final class Variant {
  private final @Nullable Program body;
  private final @Nullable Folds folds;

  Variant(String name, Function item, @Nullable Function combiner, FoldInputs inputs) {
    boolean isBody = item.results().isEmpty() && combiner == null;
    body = isBody ? new Program(item.named(name), FastAxis.of(item)) : null;
    folds = isBody ? null : new Folds(name, item, combiner, inputs);
  }

  /** Returns the program of a body. */
  public Program body() {
    return requireNonNull(body);
  }

  /** Returns the folds of a term. */
  public Folds folds() {
    return requireNonNull(folds);
  }
}
