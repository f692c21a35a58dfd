package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.ir.Fault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A place in the Java code at which an item can fail. */
final class JavaFault implements Fault {
  private final Recipe exception;
  private final List<StackTraceElement> trace;
  private final boolean isBadArgument;

  JavaFault(Recipe exception, List<StackTraceElement> trace, boolean isBadArgument) {
    this.exception = exception;
    this.trace = trace;
    this.isBadArgument = isBadArgument;
  }

  @Override
  public boolean isBadArgument() {
    return isBadArgument;
  }

  @Override
  public Throwable exception(long[] values, @Nullable Object[] captured) {
    Throwable made = (Throwable) requireNonNull(exception.make(values, captured));
    made.setStackTrace(trace.toArray(new StackTraceElement[0]));
    return made;
  }

  @Override
  public String toString() {
    return exception + " at " + Translation.label(trace.getFirst());
  }
}
