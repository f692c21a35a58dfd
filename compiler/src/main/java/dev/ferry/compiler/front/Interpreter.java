package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.front.Joins.Arrival;
import dev.ferry.compiler.front.MethodCode.Run;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Follows the flow of control through one call of a method. It visits each run of instructions
 * once, after all the ways into it. At a loop it guesses that only numbers change, and goes through
 * the loop again if that was too narrow.
 */
final class Interpreter {
  /** References settle within a few attempts, unless each round makes a new one. */
  private static final int MAX_ATTEMPTS = 12;

  /**
   * A way to a run, or with no run out of the method, which was found in the run {@code source}.
   */
  private record Way(int source, @Nullable Run target, Arrival arrival) {}

  private record Loop(List<Operand> patterns, BasicBlock header, int attempts) {}

  private final Translation translation;
  private final Builder code;
  private final Joins joins;
  private final MethodCode method;
  private final List<Operand> arguments;
  private final List<Way> ways = new ArrayList<>();
  private final Map<Run, Loop> loops = new HashMap<>();
  private @Nullable Run toRepeat;
  private int order = -1;
  private int index;

  Interpreter(Translation translation, MethodCode method, List<Operand> arguments) {
    this.translation = translation;
    this.method = method;
    this.arguments = arguments;
    code = translation.code();
    joins = new Joins(code);
  }

  MethodCode method() {
    return method;
  }

  List<Operand> arguments() {
    return arguments;
  }

  /** Returns the place that it has reached. */
  StackTraceElement place() {
    return new StackTraceElement(
        method.owner().getName(), method.name(), method.file(), method.line(index));
  }

  /** Writes the method's code, and returns its result. */
  Operand run() {
    List<Run> runs = method.runs();
    goTo(runs.getFirst(), Frame.ofArguments(arguments, method.locals()));
    for (order = 0; order < runs.size(); order++) {
      Run run = runs.get(order);
      List<Arrival> arrivals = arrivalsAt(run);
      if (!arrivals.isEmpty()) {
        execute(run, enter(run, arrivals));
      }
      if (toRepeat instanceof Run header) {
        ways.removeIf(way -> way.source() >= header.order);
        loops.keySet().removeIf(inner -> inner.order > header.order);
        order = header.order - 1;
        toRepeat = null;
      }
    }
    return translation.join(arrivalsAt(null));
  }

  private List<Arrival> arrivalsAt(@Nullable Run target) {
    List<Arrival> arrivals = new ArrayList<>();
    for (Way way : ways) {
      if (way.target() == target) {
        arrivals.add(way.arrival());
      }
    }
    return arrivals;
  }

  private Frame enter(Run run, List<Arrival> arrivals) {
    BitSet written = run.writtenInLoop;
    if (written == null) {
      return new Frame(joins.join(arrivals));
    }
    Loop earlier = loops.get(run);
    List<Operand> patterns =
        new ArrayList<>(earlier == null ? Joins.patternsOf(arrivals) : earlier.patterns());
    for (int slot = written.nextSetBit(0); slot >= 0; slot = written.nextSetBit(slot + 1)) {
      patterns.set(slot, Joins.blanked(patterns.get(slot)));
    }
    Frame frame = new Frame(joins.enter(patterns, arrivals));
    int attempts = earlier == null ? 1 : earlier.attempts() + 1;
    loops.put(run, new Loop(patterns, requireNonNull(code.current()), attempts));
    return frame;
  }

  private void goTo(Run target, Frame frame) {
    BasicBlock from = code.current();
    if (from == null) {
      return;
    }
    Arrival arrival = new Arrival(from, frame.without(target.dead));
    if (target.order > order) {
      ways.add(new Way(order, target, arrival));
    } else {
      goBack(target, arrival);
    }
    code.moveTo(null);
  }

  private void goBack(Run header, Arrival arrival) {
    Loop loop = loops.get(header);
    if (loop == null) {
      throw translation.refuse("jump into the middle of a loop", "Write a plain loop");
    }
    List<Operand> wider = Joins.widen(loop.patterns(), arrival.operands());
    if (toRepeat == null && wider.equals(loop.patterns())) {
      joins.jump(arrival, wider, loop.header());
    } else if (loop.attempts() == MAX_ATTEMPTS) {
      throw translation.refuse(
          "keep a new array, or a growing chain of records, for the next round of a loop",
          "Make the arrays before the loop, and copy into them");
    } else if (toRepeat == null) {
      loops.put(header, new Loop(wider, loop.header(), loop.attempts()));
      toRepeat = header;
    }
  }

  private void execute(Run run, Frame frame) {
    Step step = new Step(translation, method, frame);
    boolean isMarked = false;
    for (index = run.start; index < run.end && code.current() != null; index++) {
      translation.checkSize();
      if (!isMarked || method.line(index) != method.line(index - 1)) {
        markLine();
      }
      Instruction instruction = method.instructions().get(index);
      isMarked = !(instruction instanceof InvokeInstruction);
      if (method.isTried(index) && !ClassFiles.isJdk(method.owner())) {
        throw translation.refuse("use try", "Test for the failure with an if");
      }
      if (Numbers.isComparison(instruction.opcode())
          && index + 2 == run.end
          && method.instructions().get(index + 1) instanceof BranchInstruction test
          && Numbers.testsOneInt(test.opcode())) {
        Value right = frame.popValue();
        Value left = frame.popValue();
        Numbers numbers = new Numbers(translation);
        branch(numbers.test(instruction.opcode(), test.opcode(), left, right), test, run, frame);
      } else if (!transfer(instruction, run, frame, step)) {
        step.execute(instruction, index);
      }
    }
    index--;
    if (code.current() != null) {
      goTo(method.runAt(run.end), frame);
    }
  }

  private void markLine() {
    if (!ClassFiles.isJdk(method.owner())) {
      code.add(new Line(method.file(), method.line(index)));
    }
  }

  /** Executes an instruction if it is one that ends a run. */
  @SuppressWarnings("IfChainToSwitch") // Linking a type switch would slow the first kernel.
  private boolean transfer(Instruction instruction, Run run, Frame frame, Step step) {
    if (instruction instanceof BranchInstruction branch) {
      branch(step.condition(branch), branch, run, frame);
    } else if (instruction instanceof TableSwitchInstruction table) {
      choose(table.cases(), table.defaultTarget(), frame);
    } else if (instruction instanceof LookupSwitchInstruction lookup) {
      choose(lookup.cases(), lookup.defaultTarget(), frame);
    } else if (instruction instanceof ReturnInstruction leave) {
      Operand nothing = method.isConstructor() ? frame.local(0) : new Unset();
      Operand result = leave.typeKind() == TypeKind.VOID ? nothing : frame.pop();
      ways.add(new Way(order, null, new Arrival(requireNonNull(code.current()), List.of(result))));
      code.moveTo(null);
    } else {
      return false;
    }
    return true;
  }

  private void branch(Value jumps, BranchInstruction branch, Run run, Frame frame) {
    BasicBlock taken = code.branch(code.compute(Operator.NOT, jumps));
    if (code.current() != null) {
      goTo(method.runAt(run.end), frame);
    }
    code.moveTo(taken);
    goTo(method.runAt(branch.target()), frame);
  }

  private void choose(List<SwitchCase> cases, Label otherwise, Frame frame) {
    Value key = frame.popValue();
    for (SwitchCase each : cases) {
      BasicBlock rest =
          code.branch(code.compute(Operator.EQUAL, key, Constant.of(each.caseValue())));
      goTo(method.runAt(each.target()), frame);
      code.moveTo(rest);
    }
    goTo(method.runAt(otherwise), frame);
  }
}
