package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Exit.Branch;
import dev.ferry.compiler.ir.Exit.Fail;
import dev.ferry.compiler.ir.Exit.Jump;
import dev.ferry.compiler.ir.Exit.Return;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.AtomicAdd;
import dev.ferry.compiler.ir.Instruction.Call;
import dev.ferry.compiler.ir.Instruction.Check;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Instruction.Line;
import dev.ferry.compiler.ir.Instruction.Load;
import dev.ferry.compiler.ir.Instruction.LoadLocal;
import dev.ferry.compiler.ir.Instruction.Lookup;
import dev.ferry.compiler.ir.Instruction.Shuffle;
import dev.ferry.compiler.ir.Instruction.StartItem;
import dev.ferry.compiler.ir.Instruction.Store;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.util.List;
import java.util.StringJoiner;

/**
 * Prints one function as labelled statements. A body cannot define functions, so a call sets the
 * callee's parameters, notes where it came from, and jumps. Nothing is recursive, so that is
 * enough.
 */
final class Statements {
  private final Frame frame;
  private final Function function;
  private final String prefix;
  private final StringBuilder text = new StringBuilder();

  private Statements(Frame frame, Function function, String prefix) {
    this.frame = frame;
    this.function = function;
    this.prefix = prefix;
  }

  /** Prints {@code function}, whose callers have been printed, and declares its variables. */
  static String of(Function function, Frame frame) {
    return new Statements(frame, function, frame.prefix(function)).print();
  }

  /**
   * Prints an entry of one block as several items, which take each step in turn. The names of an
   * item's variables start with its prefix.
   */
  static String interleaved(Function entry, Frame frame, List<String> prefixes) {
    List<Statements> items = prefixes.stream().map(it -> new Statements(frame, entry, it)).toList();
    items.forEach(item -> entry.parameters().forEach(item::declare));
    StringBuilder text = new StringBuilder();
    for (Instruction instruction : entry.instructions()) {
      for (Statements item : instruction instanceof Line ? items.subList(0, 1) : items) {
        instruction.results().forEach(item::declare);
        text.append("  ").append(item.statement(instruction)).append('\n');
      }
    }
    return text.toString();
  }

  private String print() {
    text.append(Spelling.comment(function.name())).append('\n');
    for (LocalArray array : function.localArrays()) {
      frame.declare(array.type(), prefix + array + "[" + Math.max(1, array.length()) + "]");
    }
    for (BasicBlock block : function.blocks()) {
      text.append(prefix).append(block).append(":\n");
      block.parameters().forEach(this::declare);
      for (Instruction instruction : block.instructions()) {
        instruction.results().forEach(this::declare);
        text.append("  ").append(guard(instruction)).append(statement(instruction)).append('\n');
      }
      text.append("  ").append(statement(block.exit())).append('\n');
    }
    if (!frame.isEntry(function)) {
      printReturn();
    }
    return text.toString();
  }

  private void printReturn() {
    frame.declare(Type.INT, prefix + "caller");
    function.results().forEach(type -> frame.declare(type, prefix + "result"));
    text.append(prefix).append("end:\n");
    for (int caller = frame.callers(function) - 1; caller > 0; caller--) {
      text.append("  if (%1$scaller == %2$s) goto %1$sback%2$s;\n".formatted(prefix, caller));
    }
    text.append("  goto ").append(prefix).append("back0;\n");
  }

  private void declare(Variable variable) {
    frame.declare(variable.type(), of(variable));
  }

  /**
   * After a loop was cut, an index need not be what its test or a proof says. The launch fails in
   * the end, and until then this keeps the item within its arrays.
   */
  private String guard(Instruction instruction) {
    if (!frame.loopsMayBeCut()) {
      return "";
    }
    return switch (instruction) {
      case Load it -> guard(it.array(), it.indices());
      case Store it -> guard(it.array(), it.indices());
      case AtomicAdd it -> guard(it.array(), List.of(it.index()));
      case LoadLocal it -> guard(it.index(), Constant.of(it.array().length()));
      case StoreLocal it -> guard(it.index(), Constant.of(it.array().length()));
      case Lookup it -> guard(it.index(), Constant.of(it.table().entries().size()));
      default -> "";
    };
  }

  /** A fold's own indices never come from a loop that has ended. */
  private String guard(ArraySlot array, List<Value> indices) {
    StringBuilder guards = new StringBuilder();
    for (int axis = 0; axis < indices.size() && !array.isWorkspace(); axis++) {
      guards.append(guard(indices.get(axis), array.extent(axis)));
    }
    return guards.toString();
  }

  /** The driver's compiler believes the loop's test too, so the index is hidden from it. */
  private String guard(Value index, Value bound) {
    return "if (((%1$s) %2$s ^ (%1$s) %3$s) < (%1$s) %4$s) "
        .formatted(
            "u" + Spelling.of(index.type()), of(index), frame.scalars().hiddenZero(), of(bound));
  }

  private String statement(Instruction instruction) {
    return switch (instruction) {
      case Compute it -> compute(it);
      case Load it -> assign(it.result(), element(it.array(), it.indices(), it.part()));
      case Store it -> element(it.array(), it.indices(), it.part()) + " = " + of(it.value()) + ";";
      case AtomicAdd it ->
          "JAVA_ATOMIC_ADD_%s(&%s, %s);"
              .formatted(
                  it.value().type().name(),
                  element(it.array(), List.of(it.index()), 0),
                  of(it.value()));
      case Clear it ->
          "for (int32_t k = 0; k < %s; k++) %s[k] = 0;"
              .formatted(it.array().length(), prefix + it.array());
      case LoadLocal it -> assign(it.result(), element(it.array(), it.index()));
      case StoreLocal it -> element(it.array(), it.index()) + " = " + of(it.value()) + ";";
      case Lookup it ->
          assign(
              it.result(),
              Spelling.fromWord(
                  it.table().type(), frame.table(it.table()) + "[" + of(it.index()) + "]"));
      case Shuffle it ->
          assign(it.result(), "__shfl_sync(~0u, %s, %s)".formatted(of(it.value()), of(it.lane())));
      case Call it -> call(it);
      case Check it -> "if (!%s) %s".formatted(of(it.condition()), fail(it.fault(), it.values()));
      case StartItem it -> "item = " + of(it.item()) + ";";
      case Line it -> Spelling.comment(it.file() + ":" + it.number());
    };
  }

  private String statement(Exit exit) {
    return switch (exit) {
      case Jump it -> jump(it);
      case Branch it ->
          "if (%s) goto %s; else goto %s;"
              .formatted(of(it.condition()), prefix + it.ifTrue(), prefix + it.ifFalse());
      case Return it ->
          (it.operands().isEmpty()
                  ? ""
                  : prefix + "result = " + of(it.operands().getFirst()) + "; ")
              + ("goto " + prefix + "end;");
      case Fail it -> fail(it.fault(), it.operands());
    };
  }

  private String compute(Compute compute) {
    List<String> operands = compute.operands().stream().map(this::of).toList();
    if (frame.style() == Style.RUSTICL && casts(compute, Type.INT, Type.LONG)) {
      operands = List.of("(" + operands.getFirst() + " + " + frame.scalars().hiddenZero() + ")");
    } else if (frame.style() == Style.OCLGRIND && casts(compute, Type.LONG, Type.FLOAT)) {
      operands = List.of("JAVA_ROUND_ONCE(" + operands.getFirst() + ")");
    }
    return Operations.statement(compute, of(compute.result()), operands);
  }

  private static boolean casts(Compute compute, Type from, Type to) {
    return compute.operator() == Operator.CAST
        && compute.operand(0).type() == from
        && compute.result().type() == to;
  }

  private String call(Call call) {
    String callee = frame.prefix(call.callee());
    StringBuilder steps = new StringBuilder();
    for (int i = 0; i < call.operands().size(); i++) {
      steps.append(callee).append(call.callee().parameters().get(i));
      steps.append(" = ").append(of(call.operands().get(i))).append("; ");
    }
    steps.append(
        "%1$scaller = %2$s; goto %1$sblock0; %1$sback%2$s: "
            .formatted(callee, frame.addCaller(call.callee())));
    return steps
        + (call.results().isEmpty() ? ";" : assign(call.results().getFirst(), callee + "result"));
  }

  /** A parameter that another takes its value from is read before any is set. */
  private String jump(Jump jump) {
    List<Variable> parameters = jump.target().parameters();
    StringBuilder reads = new StringBuilder();
    StringBuilder writes = new StringBuilder();
    for (int i = 0; i < parameters.size(); i++) {
      Value operand = jump.operands().get(i);
      String value = of(operand);
      if (operand instanceof Variable variable && parameters.subList(0, i).contains(variable)) {
        reads.append("%s old%s = %s; ".formatted(Spelling.of(operand.type()), i, value));
        value = "old" + i;
      }
      writes.append(assign(parameters.get(i), value)).append(' ');
    }
    String steps = reads.isEmpty() ? writes.toString() : "{ " + reads + writes + "} ";
    return steps + "goto " + prefix + jump.target() + ";";
  }

  private String fail(Fault fault, List<Value> values) {
    StringBuilder steps =
        new StringBuilder("{ fault = " + frame.fault(fault, values.size()) + "; ");
    for (int i = 0; i < values.size(); i++) {
      Value value = values.get(i);
      steps.append("value%s = %s; ".formatted(i, Spelling.toWord(value.type(), of(value))));
    }
    return steps + "goto failed; }";
  }

  private String element(ArraySlot array, List<Value> indices, int part) {
    StringJoiner offset = new StringJoiner(" + ").setEmptyValue("0");
    for (int axis = 0; axis < indices.size(); axis++) {
      String stride = axis == array.unitAxis() ? "" : " * " + of(array.stride(axis));
      offset.add(of(indices.get(axis)) + stride);
    }
    return array.element().parts() == 1
        ? array + "[" + offset + "]"
        : array + "[2 * (" + offset + ") + " + part + "]";
  }

  private String element(LocalArray array, Value index) {
    return prefix + array + "[" + of(index) + "]";
  }

  private String assign(Variable variable, String value) {
    return of(variable) + " = " + value + ";";
  }

  private String of(Value value) {
    frame.noteUseOf(value.type());
    return switch (value) {
      case Variable it -> prefix + it;
      case Input it -> frame.scalars().input(it);
      case Constant it -> Spelling.of(it);
    };
  }
}
