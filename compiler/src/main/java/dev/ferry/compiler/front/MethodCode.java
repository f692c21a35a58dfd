package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import dev.ferry.compiler.ir.ReversePostorder;
import java.lang.classfile.CodeElement;
import java.lang.classfile.Instruction;
import java.lang.classfile.Label;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.attribute.CodeAttribute;
import java.lang.classfile.instruction.BranchInstruction;
import java.lang.classfile.instruction.ExceptionCatch;
import java.lang.classfile.instruction.IncrementInstruction;
import java.lang.classfile.instruction.LabelTarget;
import java.lang.classfile.instruction.LineNumber;
import java.lang.classfile.instruction.LoadInstruction;
import java.lang.classfile.instruction.LookupSwitchInstruction;
import java.lang.classfile.instruction.NewObjectInstruction;
import java.lang.classfile.instruction.ReturnInstruction;
import java.lang.classfile.instruction.StoreInstruction;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.classfile.instruction.TableSwitchInstruction;
import java.lang.classfile.instruction.ThrowInstruction;
import java.lang.constant.ConstantDescs;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One method's instructions, with their lines and their flow of control. */
final class MethodCode {
  /** The instructions from one that is jumped to, up to the next such. */
  static final class Run {
    final int start;
    int end;
    int order;
    final List<Run> successors = new ArrayList<>();
    final List<Run> predecessors = new ArrayList<>();

    /** The locals that nothing reads again before it writes them. */
    final BitSet dead = new BitSet();

    /** If a loop starts here, the locals that it writes. */
    @Nullable BitSet writtenInLoop;

    Run(int start) {
      this.start = start;
    }
  }

  private final Class<?> owner;
  private final MethodModel method;
  private final String file;
  private final int locals;
  private final List<Instruction> instructions = new ArrayList<>();
  private final List<Integer> lines = new ArrayList<>();
  private final Map<Label, Integer> labels = new HashMap<>();
  private final TreeMap<Integer, Run> runsByStart = new TreeMap<>();
  private final BitSet tried = new BitSet();
  private final List<Run> runs;

  MethodCode(Class<?> owner, String file, MethodModel method, CodeAttribute code) {
    this.owner = owner;
    this.file = file;
    this.method = method;
    locals = code.maxLocals();
    int line = -1;
    for (CodeElement element : code) {
      if (element instanceof LabelTarget target) {
        labels.put(target.label(), instructions.size());
      } else if (element instanceof LineNumber number) {
        line = number.line();
      } else if (element instanceof Instruction instruction) {
        instructions.add(instruction);
        lines.add(line);
      }
    }
    for (ExceptionCatch handler : code.exceptionHandlers()) {
      if (!isForRecordPattern(handler)) {
        tried.set(indexOf(handler.tryStart()), indexOf(handler.tryEnd()));
      }
    }
    runs = findRuns();
    findDeadLocals();
    findLoops();
  }

  Class<?> owner() {
    return owner;
  }

  String name() {
    return method.methodName().stringValue();
  }

  MethodTypeDesc type() {
    return method.methodTypeSymbol();
  }

  boolean has(int modifier) {
    return (method.flags().flagsMask() & modifier) != 0;
  }

  boolean isConstructor() {
    return name().equals(ConstantDescs.INIT_NAME);
  }

  int locals() {
    return locals;
  }

  List<Instruction> instructions() {
    return instructions;
  }

  /** Returns the runs that can be reached with no exception, in reverse postorder. */
  List<Run> runs() {
    return runs;
  }

  Run runAt(int start) {
    return requireNonNull(runsByStart.get(start));
  }

  Run runAt(Label label) {
    return runAt(indexOf(label));
  }

  /** Returns whether an instruction is inside a {@code try}. */
  boolean isTried(int index) {
    return tried.get(index);
  }

  String file() {
    return file;
  }

  int line(int index) {
    return lines.get(index);
  }

  private int indexOf(Label label) {
    return requireNonNull(labels.get(label));
  }

  /** javac guards each accessor in a record pattern, only to wrap its exception in another. */
  private boolean isForRecordPattern(ExceptionCatch handler) {
    return instructions.get(indexOf(handler.handler()) + 1) instanceof NewObjectInstruction made
        && made.className().name().equalsString("java/lang/MatchException");
  }

  private List<Run> findRuns() {
    runsByStart.put(0, new Run(0));
    for (int i = 0; i < instructions.size(); i++) {
      List<Integer> next = successors(i);
      if (!next.equals(List.of(i + 1)) || instructions.get(i) instanceof BranchInstruction) {
        runsByStart.put(i + 1, new Run(i + 1));
        for (int start : next) {
          runsByStart.put(start, new Run(start));
        }
      }
    }
    runsByStart.remove(instructions.size());
    for (Run run : runsByStart.values()) {
      run.end = Objects.requireNonNullElse(runsByStart.higherKey(run.start), instructions.size());
      for (int start : successors(run.end - 1)) {
        if (start < instructions.size()) {
          run.successors.add(runAt(start));
        }
      }
    }
    List<Run> ordered = ReversePostorder.of(runAt(0), run -> run.successors);
    for (int i = 0; i < ordered.size(); i++) {
      Run run = ordered.get(i);
      run.order = i;
      for (Run next : run.successors) {
        next.predecessors.add(run);
      }
    }
    return ordered;
  }

  private List<Integer> successors(int index) {
    Instruction instruction = instructions.get(index);
    if (instruction instanceof BranchInstruction branch) {
      int target = indexOf(branch.target());
      return isGoto(branch) ? List.of(target) : List.of(index + 1, target);
    } else if (instruction instanceof TableSwitchInstruction table) {
      return targets(table.cases(), table.defaultTarget());
    } else if (instruction instanceof LookupSwitchInstruction lookup) {
      return targets(lookup.cases(), lookup.defaultTarget());
    }
    return instruction instanceof ReturnInstruction || instruction instanceof ThrowInstruction
        ? List.of()
        : List.of(index + 1);
  }

  static boolean isGoto(BranchInstruction branch) {
    return branch.opcode() == Opcode.GOTO || branch.opcode() == Opcode.GOTO_W;
  }

  private List<Integer> targets(List<SwitchCase> cases, Label otherwise) {
    List<Integer> targets = new ArrayList<>();
    for (SwitchCase each : cases) {
      targets.add(indexOf(each.target()));
    }
    targets.add(indexOf(otherwise));
    return targets;
  }

  private void findDeadLocals() {
    // A constructor's result is its first local.
    int first = isConstructor() ? 1 : 0;
    for (Run run : runs) {
      run.dead.set(first, locals);
    }
    for (boolean changed = true; changed; ) {
      changed = false;
      for (Run run : runs.reversed()) {
        BitSet dead = new BitSet();
        dead.set(first, locals);
        for (Run next : run.successors) {
          dead.and(next.dead);
        }
        for (Instruction instruction : instructions.subList(run.start, run.end).reversed()) {
          if (instruction instanceof StoreInstruction store) {
            dead.set(store.slot());
          } else if (instruction instanceof LoadInstruction load) {
            dead.clear(load.slot());
          } else if (instruction instanceof IncrementInstruction increment) {
            dead.clear(increment.slot());
          }
        }
        changed |= !dead.equals(run.dead);
        run.dead.and(dead);
      }
    }
  }

  private void findLoops() {
    for (Run header : runs) {
      Deque<Run> unvisited = new ArrayDeque<>();
      for (Run before : header.predecessors) {
        if (before.order >= header.order) {
          unvisited.add(before);
        }
      }
      if (!unvisited.isEmpty()) {
        Set<Run> loop = new HashSet<>(Set.of(header));
        while (!unvisited.isEmpty()) {
          Run run = unvisited.remove();
          if (loop.add(run)) {
            unvisited.addAll(run.predecessors);
          }
        }
        header.writtenInLoop = writtenIn(loop);
      }
    }
  }

  private BitSet writtenIn(Set<Run> loop) {
    BitSet written = new BitSet();
    for (Run run : loop) {
      for (Instruction instruction : instructions.subList(run.start, run.end)) {
        if (instruction instanceof StoreInstruction store) {
          written.set(store.slot());
        } else if (instruction instanceof IncrementInstruction increment) {
          written.set(increment.slot());
        }
      }
    }
    return written;
  }
}
