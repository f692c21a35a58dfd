package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.FRAME;
import static dev.ferry.compiler.jvm.Names.kind;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_long;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Variable;
import dev.ferry.compiler.jvm.PrintedClass.Method;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Prints loops that run one item a step. The entry lies within the loops, and each other function
 * is a method. A function that is too long for that is printed in {@link Pieces}.
 */
final class ScalarPrinter {
  private final Unit unit;

  private ScalarPrinter(Unit unit) {
    this.unit = unit;
  }

  static void print(Unit unit) {
    ScalarPrinter printer = new ScalarPrinter(unit);
    Function entry = unit.program.entry();
    if (!printer.tryAdd(entry, Nest.method(code -> printer.printLoops(code, Step.INLINE)))) {
      unit.printed.add(Nest.method(code -> printer.printLoops(code, Step.CALL)));
      new Pieces(unit, entry).print();
    }
    printCallees(unit);
  }

  /** Prints every function but the entry. */
  static void printCallees(Unit unit) {
    ScalarPrinter printer = new ScalarPrinter(unit);
    for (Function function : unit.program.functions()) {
      Method whole = methodOf(unit, function, code -> printer.printFunction(code, function));
      if (!printer.tryAdd(function, whole)) {
        new Pieces(unit, function).print();
      }
    }
  }

  static Method methodOf(Unit unit, Function function, Consumer<CodeBuilder> body) {
    return new Method(
        unit.symbols.methodName(function), Statements.methodType(function), ACC_STATIC, body);
  }

  /** Takes a function's arguments from its method's parameters, and from the frame. */
  static void receive(CodeBuilder code, Unit unit, Function function, Homes homes) {
    for (int i = 0; i < function.parameters().size(); i++) {
      Variable parameter = function.parameters().get(i);
      if (i < Statements.MAX_ARGUMENTS) {
        code.loadLocal(kind(parameter.type()), code.parameterSlot(1 + i));
      } else {
        homes.loadWord("spills", unit.symbols.placeOf(function, parameter), parameter.type());
      }
      homes.store(parameter);
    }
  }

  static TypeKind resultKind(Function function) {
    return function.results().isEmpty() ? TypeKind.VOID : kind(function.results().getFirst());
  }

  private boolean tryAdd(Function function, Method method) {
    boolean fits = Pieces.surelyFits(function) || method.isCompilable();
    if (fits) {
      unit.printed.add(method);
    }
    return fits;
  }

  private enum Step {
    INLINE,
    CALL
  }

  private void printLoops(CodeBuilder code, Step step) {
    Function entry = unit.program.entry();
    Nest nest = new Nest(code, unit.program);
    Homes homes = new Homes(code, unit.symbols, entry, new BitSet());
    Whole body = new Whole(code, entry, homes, nest);
    if (step == Step.INLINE) {
      homes.hoist(unit.program.accesses().all());
    }
    nest.open();
    nest.setCoordinates(homes, 0);
    if (unit.symbols.startsItems()) {
      homes.loadFrame().loadConstant(Frame.NO_ITEM).putfield(FRAME, "item", CD_long);
    }
    if (step == Step.INLINE) {
      body.printBlocks();
    } else {
      body.call(entry, entry.parameters());
      body.leave();
    }
    if (unit.symbols.canFail()) {
      nest.stopAtFaults();
    }
    nest.close(1, 1);
  }

  private void printFunction(CodeBuilder code, Function function) {
    Homes homes = new Homes(code, unit.symbols, function, new BitSet());
    receive(code, unit, function, homes);
    homes.hoist(List.of());
    new Whole(code, function, homes, null).printBlocks();
  }

  /** All of a function in one method. */
  private final class Whole extends Statements {
    private final Function function;
    private final @Nullable Nest nest;
    private final List<Label> labels = new ArrayList<>();

    Whole(CodeBuilder code, Function function, Homes homes, @Nullable Nest nest) {
      super(code, ScalarPrinter.this.unit, homes, Definitions.of(function), nest);
      this.function = function;
      this.nest = nest;
    }

    void printBlocks() {
      for (int i = 0; i < function.blocks().size(); i++) {
        labels.add(code.newLabel());
      }
      for (BasicBlock block : function.blocks()) {
        code.labelBinding(labels.get(block.index()));
        for (Instruction instruction : block.instructions()) {
          print(instruction);
        }
        print(block.exit());
      }
    }

    @Override
    void goTo(BasicBlock target) {
      code.goto_(labels.get(target.index()));
    }

    @Override
    void leave() {
      if (nest == null) {
        code.return_(resultKind(function));
      } else {
        code.goto_(nest.nextStep());
      }
    }
  }
}
