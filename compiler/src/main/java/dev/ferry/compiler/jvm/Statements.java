package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.FAILED;
import static dev.ferry.compiler.jvm.Names.FRAME;
import static dev.ferry.compiler.jvm.Names.PRINTED;
import static dev.ferry.compiler.jvm.Names.kind;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Prints instructions and exits for one item. A subclass says where control goes in its method. */
abstract class Statements {
  /** A method takes 255 slots at most. Further arguments go through the frame. */
  static final int MAX_ARGUMENTS = 100;

  private static final ClassDesc TRACER = Names.of(Tracer.class);

  final CodeBuilder code;
  final Homes homes;
  final Unit unit;
  final Expressions expressions;
  final Addresses addresses;
  private final Elements elements;

  Statements(
      CodeBuilder code, Unit unit, Homes homes, Definitions definitions, @Nullable Nest nest) {
    this.code = code;
    this.unit = unit;
    this.homes = homes;
    expressions = new Expressions(code, homes, definitions);
    addresses = new Addresses(code, homes, definitions, nest);
    elements = new Elements(code, unit.printed);
  }

  /** Prints a jump to a block whose parameters are set. */
  abstract void goTo(BasicBlock target);

  /** Prints the end of the function, whose result is on the stack if it has one. */
  abstract void leave();

  static MethodTypeDesc methodType(Function function) {
    List<ClassDesc> parameters = new ArrayList<>(List.of(FRAME));
    for (Variable parameter : function.parameters()) {
      if (parameters.size() <= MAX_ARGUMENTS) {
        parameters.add(Names.of(parameter.type()));
      }
    }
    List<Type> results = function.results();
    return MethodTypeDesc.of(
        results.isEmpty() ? CD_void : Names.of(results.getFirst()), parameters);
  }

  @SuppressWarnings("IfChainToSwitch") // A switch on types costs a class at the first launch.
  final void print(Instruction instruction) {
    if (instruction instanceof Instruction.Compute compute) {
      expressions.define(compute);
    } else if (instruction instanceof Instruction.Load load) {
      elements.begin(load.array().element());
      address(load, load.array(), load.indices(), load.part());
      elements.get(load.array().element());
      homes.store(load.result());
    } else if (instruction instanceof Instruction.Store store) {
      elements.begin(store.array().element());
      address(store, store.array(), store.indices(), store.part());
      homes.load(store.value());
      elements.set(store.array().element());
    } else if (instruction instanceof Instruction.AtomicAdd add) {
      elements.beginAdd(add.array().element());
      address(add, add.array(), List.of(add.index()), 0);
      homes.load(add.value());
      elements.add(add.array().element());
    } else if (instruction instanceof Instruction.Check check) {
      Label holds = code.newLabel();
      expressions.jumpIf(check.condition(), true, holds);
      fail(check.fault(), check.values());
      code.labelBinding(holds);
    } else if (instruction instanceof Instruction.Call call) {
      call(call.callee(), call.operands());
      for (Variable result : call.results()) {
        homes.store(result);
      }
    } else if (instruction instanceof Instruction.StartItem start) {
      startItem(start.item());
    } else {
      printOnJavaArray(instruction);
    }
  }

  private void printOnJavaArray(Instruction instruction) {
    if (instruction instanceof Instruction.LoadLocal load) {
      homes.load(load.array());
      homes.load(load.index());
      code.arrayLoad(kind(load.array().type()));
      homes.store(load.result());
    } else if (instruction instanceof Instruction.StoreLocal store) {
      homes.load(store.array());
      homes.load(store.index());
      homes.load(store.value());
      code.arrayStore(kind(store.array().type()));
    } else if (instruction instanceof Instruction.Clear clear) {
      ClassDesc type = Names.of(clear.array().type());
      homes.load(clear.array());
      homes.load(Constant.zero(clear.array().type()));
      code.invokestatic(
          Names.of(Arrays.class), "fill", MethodTypeDesc.of(CD_void, type.arrayType(), type));
    } else if (instruction instanceof Instruction.Lookup lookup) {
      unit.loadTable(code, lookup.table());
      homes.load(lookup.index());
      code.arrayLoad(kind(lookup.table().type()));
      homes.store(lookup.result());
    } else if (!(instruction instanceof Instruction.Line)) {
      throw new IllegalStateException("No bytecode for " + instruction);
    }
  }

  final void print(Exit exit) {
    if (exit instanceof Exit.Jump jump) {
      for (Value operand : jump.operands()) {
        expressions.load(operand);
      }
      for (Variable parameter : jump.target().parameters().reversed()) {
        homes.store(parameter);
      }
      goTo(jump.target());
    } else if (exit instanceof Exit.Branch branch) {
      Label otherwise = code.newLabel();
      expressions.jumpIf(branch.condition(), false, otherwise);
      goTo(branch.ifTrue());
      code.labelBinding(otherwise);
      goTo(branch.ifFalse());
    } else if (exit instanceof Exit.Fail fail) {
      fail(fail.fault(), fail.operands());
    } else {
      for (Value result : exit.operands()) {
        homes.load(result);
      }
      leave();
    }
  }

  /** Calls a function, and leaves its result on the stack. */
  final void call(Function callee, List<? extends Value> arguments) {
    homes.loadFrame();
    for (int i = 0; i < arguments.size(); i++) {
      homes.load(arguments.get(i));
      if (i >= MAX_ARGUMENTS) {
        Variable parameter = callee.parameters().get(i);
        homes.storeWord("spills", unit.symbols.placeOf(callee, parameter), parameter.type());
      }
    }
    code.invokestatic(PRINTED, unit.symbols.methodName(callee), methodType(callee));
  }

  private void address(Instruction access, ArraySlot array, List<Value> indices, int part) {
    addresses.load(array, indices, part);
    if (unit.isTraced(access)) {
      code.dup2();
      homes.loadFrame().getfield(FRAME, "tracer", TRACER).dup_x2().pop();
      unit.loadSite(code, access);
      code.invokeinterface(
          TRACER, "touch", MethodTypeDesc.of(CD_void, CD_long, Names.of(Tracer.Site.class)));
    }
  }

  private void fail(Fault fault, List<Value> values) {
    for (int i = 0; i < values.size(); i++) {
      homes.load(values.get(i));
      homes.storeWord("values", i, values.get(i).type());
    }
    homes.loadFrame().loadConstant(unit.symbols.indexOf(fault));
    code.invokevirtual(FRAME, "fail", MethodTypeDesc.of(FAILED, CD_int)).athrow();
  }

  /** The user's items rise from here on, so the rest can be dropped if a lower one has failed. */
  private void startItem(Value item) {
    if (unit.symbols.canFail()) {
      Label needed = code.newLabel();
      homes.load(item);
      homes.loadFrame().getfield(FRAME, "limit", CD_long).lcmp().ifle(needed);
      leave();
      code.labelBinding(needed);
      homes.loadFrame();
      homes.load(item);
      code.putfield(FRAME, "item", CD_long);
    }
    if (unit.isTraced()) {
      homes.loadFrame().getfield(FRAME, "tracer", TRACER);
      homes.load(item);
      code.invokeinterface(TRACER, "start", MethodTypeDesc.of(CD_void, CD_long));
    }
  }
}
