package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Compute;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import dev.ferry.compiler.jvm.PrintedClass.Method;
import dev.ferry.compiler.jvm.VectorPlan.Shape;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

/**
 * Prints loops that run a rectangle of items in each step, in lockstep. Each instruction is printed
 * once for each row in which it differs, and for each vector of that row if it needs vectors. The
 * step stops if its items would go different ways, or if one might fail.
 */
final class VectorPrinter extends Statements {
  private final Nest nest;
  private final VectorPlan plan;
  private final Variation variation;
  private final Shape shape;
  private final VectorApi api;
  private final VectorExpressions vectors;
  private final Guards guards;
  private final List<Label> labels = new ArrayList<>();

  private VectorPrinter(
      CodeBuilder code, Unit unit, Homes homes, Nest nest, VectorPlan plan, Shape shape) {
    super(code, unit, homes, Definitions.of(unit.program.entry()), nest);
    this.nest = nest;
    this.plan = plan;
    this.shape = shape;
    variation = plan.variation;
    api = new VectorApi(code, unit.printed, shape.lanes());
    vectors = new VectorExpressions(code, homes, expressions, api, plan, shape);
    guards = new Guards(code, homes, variation, shape.width(), nest.stop());
  }

  /** Returns the method {@link Loops#run}, with steps of one of the plan's shapes. */
  static Method method(Unit unit, VectorPlan plan, Shape shape) {
    return Nest.method(
        code -> {
          Homes homes = new Homes(code, unit.symbols, unit.program.entry(), new BitSet());
          new VectorPrinter(code, unit, homes, new Nest(code, unit.program), plan, shape)
              .printLoops();
        });
  }

  private void printLoops() {
    Function entry = unit.program.entry();
    homes.hoist(unit.program.accesses().all());
    nest.open();
    for (int row = 0; row < shape.rows(); row++) {
      selectRow(row);
      nest.setCoordinates(homes, row);
    }
    entry.blocks().forEach(_ -> labels.add(code.newLabel()));
    for (BasicBlock block : entry.blocks()) {
      code.labelBinding(labels.get(block.index()));
      block.parameters().forEach(this::pin);
      for (Instruction instruction : block.instructions()) {
        for (int row = 0; row < rowsOf(instruction.operands()); row++) {
          selectRow(row);
          printForRow(instruction);
        }
      }
      selectRow(0);
      printForStep(block.exit());
    }
    if (unit.symbols.canFail()) {
      nest.stopAtFaults();
    }
    nest.close(shape.rows(), shape.width());
  }

  private void pin(Variable parameter) {
    for (int row = 0; variation.isVector(parameter) && row < rowsOf(List.of(parameter)); row++) {
      selectRow(row);
      for (int place = 0; place < shape.vectors(); place++) {
        vectors.pin(parameter, place);
      }
    }
  }

  private int rowsOf(List<? extends Value> values) {
    return variation.differByRow(values) ? shape.rows() : 1;
  }

  private void selectRow(int row) {
    homes.selectRow(row, variation.byRow());
  }

  private void printForRow(Instruction instruction) {
    switch (instruction) {
      case Compute compute -> compute(compute);
      case Instruction.Load load when variation.isVector(load.result()) -> {
        for (int place = 0; place < shape.vectors(); place++) {
          api.beginGet(load.array().element());
          address(load.array(), load.indices(), place);
          api.get(load.array().element());
          vectors.store(load.result(), place);
        }
      }
      case Instruction.Store store -> {
        for (int place = 0; place < shape.vectors(); place++) {
          vectors.load(store.value(), place);
          api.beginSet(store.array().element());
          address(store.array(), store.indices(), place);
          api.set(store.array().element());
        }
      }
      case Instruction.Check check -> jumpUnlessAll(check.condition(), true, nest.stop());
      default -> print(instruction);
    }
  }

  private void compute(Compute compute) {
    if (!variation.isVector(compute.result())) {
      guards.guard(compute);
      expressions.define(compute);
      return;
    }
    if (plan.goesThroughInts(compute)) {
      guards.fitsInt(compute.operand(0));
    }
    for (int place = 0; place < shape.vectors(); place++) {
      vectors.define(compute, place);
    }
  }

  private void address(ArraySlot array, List<Value> indices, int place) {
    addresses.load(array, indices, place * shape.lanes());
  }

  /** Jumps unless {@code condition} is {@code outcome} for every item of the selected row. */
  private void jumpUnlessAll(Value condition, boolean outcome, Label target) {
    if (!variation.isVector(condition)) {
      expressions.jumpIf(condition, !outcome, target);
      return;
    }
    for (int place = 0; place < shape.vectors(); place++) {
      vectors.load(condition, place);
      if (outcome) {
        api.testMask("allTrue");
        code.ifeq(target);
      } else {
        api.testMask("anyTrue");
        code.ifne(target);
      }
    }
  }

  private void printForStep(Exit exit) {
    if (exit instanceof Exit.Jump jump) {
      jump(jump);
    } else if (exit instanceof Exit.Branch branch && variation.isVector(branch.condition())) {
      Label otherwise = code.newLabel();
      jumpUnlessAll(branch.condition(), true, otherwise);
      goTo(branch.ifTrue());
      code.labelBinding(otherwise);
      jumpUnlessAll(branch.condition(), false, nest.stop());
      goTo(branch.ifFalse());
    } else if (exit instanceof Exit.Fail) {
      code.goto_(nest.stop());
    } else {
      print(exit);
    }
  }

  private void jump(Exit.Jump jump) {
    List<Runnable> stores = new ArrayList<>();
    for (int i = 0; i < jump.operands().size(); i++) {
      Variable parameter = jump.target().parameters().get(i);
      for (int row = 0; row < rowsOf(List.of(parameter)); row++) {
        int places = variation.isVector(parameter) ? shape.vectors() : 1;
        for (int place = 0; place < places; place++) {
          stores.add(beginMove(jump.operands().get(i), parameter, row, place));
        }
      }
    }
    stores.reversed().forEach(Runnable::run);
    goTo(jump.target());
  }

  /** Pushes a value, and returns what pops it into its parameter. */
  private Runnable beginMove(Value source, Variable target, int row, int place) {
    selectRow(row);
    if (variation.isVector(target)) {
      vectors.load(source, place);
    } else {
      expressions.load(source);
    }
    return () -> {
      selectRow(row);
      if (variation.isVector(target)) {
        vectors.store(target, place);
      } else {
        homes.store(target);
      }
    };
  }

  @Override
  void goTo(BasicBlock target) {
    code.goto_(labels.get(target.index()));
  }

  @Override
  void leave() {
    code.goto_(nest.nextStep());
  }
}
