package dev.ferry.runtime.order;

import dev.ferry.compiler.ir.ReversePostorder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The inspections that must pass before a fence counts as done, on whichever stream they are. */
final class Verdict {
  /** The verdict on work that needs no inspection. */
  static final Verdict PASSED = new Verdict(List.of(), null);

  private final @Nullable Inspection own;
  private volatile List<Verdict> earlier;
  private volatile boolean passed;

  Verdict(List<Verdict> earlier, @Nullable Inspection own) {
    this.earlier = earlier;
    this.own = own;
    passed = earlier.isEmpty() && own == null;
  }

  boolean hasPassed() {
    return passed;
  }

  /** Throws the earliest failure in the work, which has finished. */
  void check() {
    if (!passed) {
      ReversePostorder.of(this, verdict -> verdict.earlier).reversed().forEach(Verdict::checkOwn);
    }
  }

  private synchronized void checkOwn() {
    if (!passed && own != null) {
      own.verify();
    }
    passed = true;
    earlier = List.of();
  }
}
