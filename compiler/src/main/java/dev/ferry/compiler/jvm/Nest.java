package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.FRAME;
import static java.lang.constant.ConstantDescs.CD_boolean;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;

import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;

/** Prints the two loops of {@link Loops#run}. They have the shape that the JIT unrolls. */
final class Nest {
  private static final int PLANE = 1;
  private static final int ROW = 2;
  private static final int ROWS = 3;
  private static final int COLUMN = 4;
  private static final int COLUMNS = 5;

  /** It changes no count, but tells the JIT their range from the start. */
  private static final int COUNT_MASK = 4 * (int) Sweep.MAX_TILE_ITEMS - 1;

  /**
   * HotSpot inlines no method that is longer than this. Inside its callers, the calls of each
   * access to memory would nest deeper than it inlines, and an element would take twenty times as
   * long.
   */
  private static final int MAX_INLINED_BYTES = 325;

  private final CodeBuilder code;
  private final Program program;
  private final Axes axes;
  private final int rowsDone;
  private final int columnsDone;
  private final Label rowLoop;
  private final Label columnLoop;
  private final Label nextStep;
  private final Label nextRow;
  private final Label end;
  private final Label stop;

  Nest(CodeBuilder code, Program program) {
    this.code = code;
    this.program = program;
    axes = Axes.of(program);
    rowsDone = code.allocateLocal(TypeKind.INT);
    columnsDone = code.allocateLocal(TypeKind.INT);
    rowLoop = code.newLabel();
    columnLoop = code.newLabel();
    nextStep = code.newLabel();
    nextRow = code.newLabel();
    end = code.newLabel();
    stop = code.newLabel();
  }

  static PrintedClass.Method method(Consumer<CodeBuilder> body) {
    MethodTypeDesc type =
        MethodTypeDesc.of(CD_boolean, FRAME, CD_long, CD_long, CD_int, CD_long, CD_int);
    return new PrintedClass.Method("run", type, 0, body);
  }

  /** Prints what comes before a step. */
  void open() {
    int columns = code.parameterSlot(COLUMNS);
    code.iload(columns).loadConstant(COUNT_MASK >> 1).iand().istore(columns);
    code.iconst_0().istore(rowsDone).labelBinding(rowLoop);
    code.iload(rowsDone).iload(code.parameterSlot(ROWS)).if_icmpge(end);
    code.iconst_0().istore(columnsDone).labelBinding(columnLoop);
    code.iload(columnsDone).iload(columns).if_icmpge(nextRow);
  }

  /** Sets the coordinates to those of the first item in one row of the step. */
  void setCoordinates(Homes homes, int rowInStep) {
    for (int axis = 0; axis < program.rank(); axis++) {
      if (axis == axes.column()) {
        loadFirstColumn();
        loadColumnsDone();
        code.ladd();
      } else if (axis == axes.row()) {
        code.lload(code.parameterSlot(ROW)).iload(rowsDone).i2l().ladd();
        code.loadConstant((long) rowInStep).ladd();
      } else {
        code.lload(code.parameterSlot(PLANE));
      }
      homes.store(program.entry().parameters().get(axis));
    }
  }

  boolean isColumn(Value value) {
    return value instanceof Variable variable
        && variable.id() == program.entry().parameters().get(axes.column()).id();
  }

  void loadFirstColumn() {
    code.lload(code.parameterSlot(COLUMN));
  }

  void loadColumnsDone() {
    code.iload(columnsDone).loadConstant(COUNT_MASK).iand().i2l();
  }

  /** Returns where a step goes when it is done. */
  Label nextStep() {
    return nextStep;
  }

  /** Returns where a step goes to stop the loops. */
  Label stop() {
    return stop;
  }

  /** Makes a fault anywhere in the step that was just printed stop the loops. */
  void stopAtFaults() {
    Label handler = code.newBoundLabel();
    code.pop().goto_(stop).exceptionCatch(columnLoop, handler, handler, Names.FAILED);
  }

  /** Prints what comes after a step. */
  void close(int height, int width) {
    code.labelBinding(nextStep).iinc(columnsDone, width).goto_(columnLoop);
    code.labelBinding(nextRow).iinc(rowsDone, height).goto_(rowLoop);
    code.labelBinding(end).iconst_1().ireturn();
    code.labelBinding(stop);
    for (int i = 0; i < MAX_INLINED_BYTES; i++) {
      code.nop();
    }
    code.aload(code.parameterSlot(0)).iload(rowsDone).putfield(FRAME, "stoppedRow", CD_int);
    code.aload(code.parameterSlot(0)).iload(columnsDone).putfield(FRAME, "stoppedColumn", CD_int);
    code.iconst_0().ireturn();
  }
}
