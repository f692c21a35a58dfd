package dev.ferry.compiler;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.fold.FoldInputs;
import dev.ferry.compiler.fold.Folds;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.pass.FastAxis;
import dev.ferry.compiler.pass.Overwrites;
import org.jspecify.annotations.Nullable;

/** A kernel with just the checks that some launches need, and the programs that run it. */
public final class Variant {
  private final @Nullable Program body;
  private final @Nullable Folds folds;
  private final boolean mayFail;
  private final Overwrites overwrites;

  Variant(
      String name, Function item, @Nullable Function combiner, FoldInputs inputs, boolean[] read) {
    boolean isBody = item.results().isEmpty() && combiner == null;
    body = isBody ? new Program(item.named(name), FastAxis.of(item)) : null;
    folds = isBody ? null : new Folds(name, item, combiner, inputs);
    mayFail = !item.faults().isEmpty() || (combiner != null && !combiner.faults().isEmpty());
    overwrites = new Overwrites(item, read);
  }

  /** Returns whether an item may fail, and so leave out what it would have written. */
  public boolean mayFail() {
    return mayFail;
  }

  /**
   * Returns whether a launch with these words, unless it fails, sets every element of the array in
   * a slot and reads none.
   */
  public boolean overwrites(int slot, long[] words) {
    return overwrites.covers(slot, words);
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
