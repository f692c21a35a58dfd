package dev.ferry.compiler.ir;

import dev.ferry.compiler.ir.Exit.Branch;
import dev.ferry.compiler.ir.Exit.Fail;
import dev.ferry.compiler.ir.Exit.Jump;
import dev.ferry.compiler.ir.Exit.Return;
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
import java.util.List;
import java.util.stream.Collectors;

/** Prints the IR for people. */
final class Listing {
  private Listing() {}

  static String of(Function function) {
    StringBuilder text = new StringBuilder();
    text.append("function %s -> %s\n".formatted(function.name(), function.results()));
    for (BasicBlock block : function.blocks()) {
      text.append("%s(%s):\n".formatted(block, declare(block.parameters())));
      for (Instruction instruction : block.instructions()) {
        String results = declare(instruction.results());
        text.append("  ").append(results.isEmpty() ? "" : results + " = ");
        text.append(of(instruction)).append('\n');
      }
      text.append("  ").append(of(block.exit())).append('\n');
    }
    return text.toString();
  }

  private static String of(Instruction instruction) {
    return switch (instruction) {
      case Compute it -> it.operator() + " " + list(it.operands());
      case Load it -> element(it.array(), it.indices(), it.part());
      case Store it -> element(it.array(), it.indices(), it.part()) + " = " + it.value();
      case AtomicAdd it -> "atomically %s[%s] += %s".formatted(it.array(), it.index(), it.value());
      case Clear it -> "clear %s[0 to %s]".formatted(it.array(), it.array().length());
      case LoadLocal it -> "%s[%s]".formatted(it.array(), it.index());
      case StoreLocal it -> "%s[%s] = %s".formatted(it.array(), it.index(), it.value());
      case Lookup it -> "(%s)[%s]".formatted(it.table(), it.index());
      case Shuffle it -> it.value() + " of lane " + it.lane();
      case Call it -> "call %s(%s)".formatted(it.callee().name(), list(it.operands()));
      case Check it ->
          "check %s or %s(%s)".formatted(it.condition(), it.fault(), list(it.values()));
      case StartItem it -> "start item " + it.item();
      case Line it -> "// %s:%s".formatted(it.file(), it.number());
    };
  }

  private static String of(Exit exit) {
    return switch (exit) {
      case Jump it -> "jump %s(%s)".formatted(it.target(), list(it.operands()));
      case Branch it ->
          "if %s then %s else %s".formatted(it.condition(), it.ifTrue(), it.ifFalse());
      case Return it -> ("return " + list(it.operands())).strip();
      case Fail it -> "fail %s(%s)".formatted(it.fault(), list(it.operands()));
    };
  }

  private static String element(ArraySlot array, List<Value> indices, int part) {
    String suffix = array.element().parts() == 1 ? "" : part == 0 ? ".re" : ".im";
    return array + indices.toString() + suffix;
  }

  private static String declare(List<Variable> variables) {
    return list(variables.stream().map(variable -> variable.type() + " " + variable).toList());
  }

  private static String list(List<?> items) {
    return items.stream().map(Object::toString).collect(Collectors.joining(", "));
  }
}
