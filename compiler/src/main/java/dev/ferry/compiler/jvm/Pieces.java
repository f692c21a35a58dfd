package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.FRAME;
import static dev.ferry.compiler.jvm.Names.PRINTED;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_int;

import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import dev.ferry.compiler.jvm.PrintedClass.Method;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.TypeKind;
import java.lang.classfile.instruction.SwitchCase;
import java.lang.constant.MethodTypeDesc;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/**
 * Prints a long function as several methods. Its blocks are cut into fragments, and a piece is a
 * method of neighbouring fragments. A piece is told the number of the fragment to start at, and
 * returns the one to go on with. A variable that more than one fragment names lives in the frame.
 */
final class Pieces {
  private static final MethodTypeDesc PIECE = MethodTypeDesc.of(CD_int, FRAME, CD_int);
  private static final int FINISHED = -1;

  /** Bounds on the bytes for an instruction, and for each value that it names. */
  private static final int INSTRUCTION_BYTES = 16;

  private static final int VALUE_BYTES = 18;

  /** Some of a block's instructions, and its exit if they are its last. */
  private record Fragment(BasicBlock block, List<Instruction> instructions, boolean exits) {}

  private final Unit unit;
  private final Function function;
  private final List<Fragment> fragments = new ArrayList<>();

  /** The first fragment of each piece, and then the number of fragments. */
  private final List<Integer> starts = new ArrayList<>(List.of(0));

  private final int[] firstFragments;
  private final BitSet spilled = new BitSet();

  Pieces(Unit unit, Function function) {
    this.unit = unit;
    this.function = function;
    firstFragments = new int[function.blocks().size()];
    cut();
    findSpills();
  }

  /** Returns whether a function is far too short to need pieces. */
  static boolean surelyFits(Function function) {
    int bytes = VALUE_BYTES * function.parameters().size();
    for (BasicBlock block : function.blocks()) {
      bytes += exitBytes(block);
      for (Instruction instruction : block.instructions()) {
        bytes += bytesOf(instruction);
      }
    }
    return bytes <= PrintedClass.MAX_METHOD_BYTES;
  }

  private static int bytesOf(Instruction instruction) {
    if (instruction instanceof Instruction.Line) {
      return 0;
    }
    int values = instruction.operands().size() + instruction.results().size();
    boolean isCompute = instruction instanceof Instruction.Compute;
    return (INSTRUCTION_BYTES + VALUE_BYTES * values) * (isCompute ? 1 : 2);
  }

  private static int exitBytes(BasicBlock block) {
    return 2 * (INSTRUCTION_BYTES + VALUE_BYTES * block.exit().operands().size());
  }

  private void cut() {
    int bytes = 0;
    for (BasicBlock block : function.blocks()) {
      firstFragments[block.index()] = fragments.size();
      List<Instruction> all = block.instructions();
      int from = 0;
      for (int i = 0; i <= all.size(); i++) {
        int more = i < all.size() ? bytesOf(all.get(i)) : exitBytes(block);
        if (bytes > 0 && bytes + more > PrintedClass.MAX_METHOD_BYTES) {
          if (i > from) {
            fragments.add(new Fragment(block, all.subList(from, i), false));
          }
          starts.add(fragments.size());
          from = i;
          bytes = 0;
        }
        bytes += more;
      }
      fragments.add(new Fragment(block, all.subList(from, all.size()), true));
    }
    starts.add(fragments.size());
  }

  private void findSpills() {
    int[] definedIn = new int[function.variableCount()];
    Arrays.fill(definedIn, -1);
    for (int i = 0; i < fragments.size(); i++) {
      Fragment fragment = fragments.get(i);
      List<Value> used = new ArrayList<>();
      for (Variable parameter : fragment.block().parameters()) {
        spilled.set(parameter.id());
      }
      for (Instruction instruction : fragment.instructions()) {
        used.addAll(instruction.operands());
        for (Variable result : instruction.results()) {
          definedIn[result.id()] = i;
        }
      }
      if (fragment.exits()) {
        used.addAll(fragment.block().exit().operands());
      }
      for (Value value : used) {
        if (value instanceof Variable variable && definedIn[variable.id()] != i) {
          spilled.set(variable.id());
        }
      }
    }
  }

  void print() {
    unit.printed.add(ScalarPrinter.methodOf(unit, function, this::printDispatch));
    for (int i = 0; i + 1 < starts.size(); i++) {
      int piece = i;
      unit.printed.add(
          new Method(nameOf(piece), PIECE, ACC_STATIC, code -> new Piece(code, piece).printAll()));
    }
  }

  private String nameOf(int piece) {
    return unit.symbols.methodName(function) + "piece" + piece;
  }

  /** Calls in turn each piece that holds the next fragment, and starts again after a jump back. */
  private void printDispatch(CodeBuilder code) {
    Homes homes = new Homes(code, unit.symbols, function, spilled);
    ScalarPrinter.receive(code, unit, function, homes);
    int next = code.allocateLocal(TypeKind.INT);
    Label again = code.iconst_0().istore(next).newBoundLabel();
    for (int piece = 0; piece + 1 < starts.size(); piece++) {
      Label skip = code.newLabel();
      code.iload(next).loadConstant(starts.get(piece).intValue()).if_icmplt(skip);
      code.iload(next).loadConstant(starts.get(piece + 1).intValue()).if_icmpge(skip);
      homes.loadFrame().iload(next).invokestatic(PRINTED, nameOf(piece), PIECE).istore(next);
      code.labelBinding(skip);
    }
    code.iload(next).ifge(again);
    for (Type result : function.results()) {
      homes.loadWord("spills", unit.symbols.placeOfResult(function), result);
    }
    code.return_(ScalarPrinter.resultKind(function));
  }

  private final class Piece extends Statements {
    private final int from;
    private final int to;
    private final List<Label> labels = new ArrayList<>();

    Piece(CodeBuilder code, int piece) {
      super(
          code,
          Pieces.this.unit,
          new Homes(code, Pieces.this.unit.symbols, function, spilled),
          Definitions.NONE,
          null);
      from = starts.get(piece);
      to = starts.get(piece + 1);
    }

    void printAll() {
      List<SwitchCase> entrances = new ArrayList<>();
      for (int i = from; i < to; i++) {
        labels.add(code.newLabel());
        if (i > from && isEnteredFromOutside(fragments.get(i).block())) {
          entrances.add(SwitchCase.of(i, labels.getLast()));
        }
      }
      code.iload(code.parameterSlot(1)).lookupswitch(labels.getFirst(), entrances);
      for (int i = from; i < to; i++) {
        Fragment fragment = fragments.get(i);
        code.labelBinding(labels.get(i - from));
        for (Instruction instruction : fragment.instructions()) {
          print(instruction);
        }
        if (fragment.exits()) {
          print(fragment.block().exit());
        } else {
          goTo(i + 1);
        }
      }
    }

    private boolean isEnteredFromOutside(BasicBlock block) {
      for (BasicBlock predecessor : block.predecessors()) {
        int after = predecessor.index() + 1;
        int last = (after < firstFragments.length ? firstFragments[after] : fragments.size()) - 1;
        if (last < from || last >= to) {
          return true;
        }
      }
      return false;
    }

    @Override
    void goTo(BasicBlock target) {
      goTo(firstFragments[target.index()]);
    }

    private void goTo(int fragment) {
      if (fragment >= from && fragment < to) {
        code.goto_(labels.get(fragment - from));
      } else {
        code.loadConstant(fragment).ireturn();
      }
    }

    @Override
    void leave() {
      for (Type result : function.results()) {
        homes.storeWord("spills", unit.symbols.placeOfResult(function), result);
      }
      code.loadConstant(FINISHED).ireturn();
    }
  }
}
