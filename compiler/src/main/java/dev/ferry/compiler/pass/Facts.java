package dev.ferry.compiler.pass;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.ir.Variable;
import org.jspecify.annotations.Nullable;

/** What the branches and checks on the way to a place say of variables, the latest first. */
record Facts(@Nullable Variable variable, Range range, @Nullable Facts earlier, int count) {
  static final Facts NONE = new Facts(null, Range.FALSE, null, 0);

  Facts and(Variable known, Range within) {
    return new Facts(known, within, this, count + 1);
  }

  /** Returns the part of {@code whole} that these facts leave for a variable. */
  Range narrow(Variable wanted, Range whole) {
    for (Facts at = this; at != null; at = at.earlier) {
      if (at.variable != null && at.variable.id() == wanted.id()) {
        return whole.intersection(at.range);
      }
    }
    return whole;
  }

  /** Returns the facts from before two ways parted. */
  Facts sharedWith(Facts other) {
    Facts a = this;
    Facts b = other;
    while (a != b) {
      if (a.count >= b.count) {
        a = requireNonNull(a.earlier);
      } else {
        b = requireNonNull(b.earlier);
      }
    }
    return a;
  }
}
