package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.front.Joins.Arrival;
import dev.ferry.compiler.front.Operand.Choice;
import dev.ferry.compiler.front.Operand.Null;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** What the parts of the front end share while they translate one kernel. */
final class Translation {
  /** Far more is written than is kept, because boxes and argument lists vanish only later. */
  private static final int MAX_WRITTEN = 12 * Program.MAX_FUNCTION_SIZE;

  /** Code that writes nothing takes time too. */
  private static final int MAX_STEPS = 1_000_000;

  private static final int MAX_DEPTH = 64;

  private final ClassFiles classes = new ClassFiles(this);
  private final CaptureList captures = new CaptureList(this);
  private final Functions functions = new Functions(this);
  private final Faults faults = new Faults(this);
  private final Deque<Interpreter> calls = new ArrayDeque<>();
  private @Nullable Builder code;
  private @Nullable StackTraceElement start;
  private int steps;

  ClassFiles classes() {
    return classes;
  }

  CaptureList captures() {
    return captures;
  }

  Functions functions() {
    return functions;
  }

  Faults faults() {
    return faults;
  }

  /** Returns the function that is being written. */
  Builder code() {
    return requireNonNull(code);
  }

  /** Runs {@code work} with another function as the one that is being written. */
  void writeTo(Builder function, Runnable work) {
    Builder outer = code;
    code = function;
    try {
      work.run();
    } finally {
      code = outer;
    }
  }

  /** Follows a call into a method, and returns its result. */
  Operand interpret(MethodCode method, List<Operand> arguments) {
    for (Interpreter call : calls) {
      // A lambda may call another that has the same code, as long as it captured something else.
      if (call.method() == method && nonNumbers(call.arguments()).equals(nonNumbers(arguments))) {
        throw refuse("use recursion, as " + method.name() + " does", "Write a loop");
      }
    }
    if (calls.size() == MAX_DEPTH) {
      throw refuse("use recursion, or nest calls beyond the limit of " + MAX_DEPTH, "Write a loop");
    }
    if (method.has(Modifier.SYNCHRONIZED)) {
      throw refuseLocking();
    }
    Interpreter call = new Interpreter(this, method, arguments);
    calls.push(call);
    if (start == null && !isInJdk()) {
      start = call.place();
    }
    try {
      return call.run();
    } finally {
      calls.pop();
    }
  }

  private static List<Operand> nonNumbers(List<Operand> operands) {
    List<Operand> patterns = new ArrayList<>();
    for (Operand operand : operands) {
      patterns.add(Joins.blanked(operand));
    }
    return patterns;
  }

  /** Applies {@code action} to a reference, or to whichever of its alternatives an item has. */
  Operand fork(Operand reference, UnaryOperator<Operand> action) {
    Builder code = code();
    if (code.current() == null) {
      return new Unset();
    }
    if (!(reference instanceof Choice(Value selector, List<Operand> alternatives))) {
      return action.apply(reference);
    }
    List<Arrival> arrivals = new ArrayList<>();
    for (int i = 0; i < alternatives.size(); i++) {
      BasicBlock rest =
          i == alternatives.size() - 1
              ? null
              : code.branch(code.compute(Operator.EQUAL, selector, Constant.of(i)));
      Operand result = fork(alternatives.get(i), action);
      if (code.current() instanceof BasicBlock end) {
        arrivals.add(new Arrival(end, List.of(result)));
      }
      code.moveTo(rest);
    }
    return join(arrivals);
  }

  /** Does what {@link #fork} does, but fails the item if the reference is null. */
  Operand dereference(Operand reference, UnaryOperator<Operand> action) {
    return fork(
        reference,
        each -> {
          if (each instanceof Null) {
            faults.failNull();
            return new Unset();
          }
          return action.apply(each);
        });
  }

  /** Goes on where ways with one operand each meet, or nowhere if there are none. */
  Operand join(List<Arrival> arrivals) {
    code().moveTo(null);
    return arrivals.isEmpty() ? new Unset() : new Joins(code()).join(arrivals).getFirst();
  }

  /** Returns whether the method that is being followed is the JDK's. */
  boolean isInJdk() {
    return !calls.isEmpty() && ClassFiles.isJdk(calls.element().method().owner());
  }

  /** Returns whether the method that is being followed is known never to fail. */
  boolean isTrusted() {
    return !calls.isEmpty() && Library.isStrictMaths(calls.element().method().owner());
  }

  /** Returns where the kernel starts. A method reference starts where it was passed. */
  StackTraceElement start() {
    if (start == null) {
      start =
          StackWalker.getInstance()
              .walk(
                  frames ->
                      frames
                          .filter(
                              it ->
                                  !it.getClassName()
                                      .matches("dev\\.ferry\\.(compiler|runtime)\\..*"))
                          .findFirst()
                          .orElseThrow()
                          .toStackTraceElement());
    }
    return start;
  }

  /** Returns the calls that are being followed, the innermost first. */
  List<StackTraceElement> trace() {
    List<StackTraceElement> trace = new ArrayList<>();
    for (Interpreter call : calls) {
      trace.add(call.place());
    }
    if (calls.isEmpty() || ClassFiles.isJdk(calls.getLast().method().owner())) {
      trace.add(start());
    }
    return trace;
  }

  static String label(StackTraceElement place) {
    return place.getFileName() + ":" + place.getLineNumber();
  }

  void checkSize() {
    if (code().size() > MAX_WRITTEN || ++steps > MAX_STEPS) {
      throw refuse(
          "be larger than the limit of " + Program.MAX_FUNCTION_SIZE + " instructions",
          "Split it into several kernels, or call its helpers from loops");
    }
  }

  /** Returns the exception that says that a kernel cannot do {@code what}, at this place. */
  Refusal refuse(String what, String advice) {
    List<StackTraceElement> trace = trace();
    String problem = "cannot " + what + ". " + advice + ".";
    while (trace.size() > 1 && trace.getFirst().getClassName().matches("(java|jdk|sun)\\..*")) {
      StackTraceElement inJdk = trace.removeFirst();
      if (!what.contains("limit")) {
        problem =
            "cannot call %s.%s. Write a method of your own."
                .formatted(inJdk.getClassName(), inJdk.getMethodName());
      }
    }
    StringBuilder message = new StringBuilder(label(trace.getFirst()) + ": A kernel " + problem);
    Set<String> callers = new LinkedHashSet<>();
    for (StackTraceElement caller : trace.subList(1, trace.size())) {
      if (callers.add(label(caller))) {
        message.append("\n  called from ").append(label(caller));
      }
    }
    return new Refusal(message.toString());
  }

  Refusal refuseText() {
    return refuse("use a string, except in an exception's message", "Work with numbers");
  }

  Refusal refuseEnum() {
    return refuse("use an enum", "Capture its ordinal(), or a boolean, in a local variable");
  }

  Refusal refuseLocking() {
    return refuse("use synchronized", "Use atomicAdd, reduce or sum");
  }
}
