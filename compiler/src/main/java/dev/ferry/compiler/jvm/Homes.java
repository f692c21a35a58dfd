package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.FRAME;
import static dev.ferry.compiler.jvm.Names.WORDS;
import static dev.ferry.compiler.jvm.Names.kind;
import static java.lang.constant.ConstantDescs.CD_Double;
import static java.lang.constant.ConstantDescs.CD_Float;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_double;
import static java.lang.constant.ConstantDescs.CD_float;
import static java.lang.constant.ConstantDescs.CD_int;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_short;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import dev.ferry.compiler.ir.Variable;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.MethodTypeDesc;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Where one method keeps the numbers of a function: in its own slots, or in the {@link Frame}. */
final class Homes {
  /** A class's pool holds 65,535 entries. The rest are left for names. */
  private static final int MAX_POOL_SIZE = 40_000;

  private final CodeBuilder code;
  private final Symbols symbols;
  private final Function function;
  private final int frame;
  private final BitSet spilled;
  private final Map<Integer, Integer> variables = new HashMap<>();
  private final Map<Input, Integer> inputs = new HashMap<>();
  private final Map<Integer, Integer> addresses = new HashMap<>();
  private final Map<Integer, Integer> localArrays = new HashMap<>();
  private BitSet byRow = new BitSet();
  private int row;

  /** The variables whose ids are in {@code spilled} live in the frame, the first parameter. */
  Homes(CodeBuilder code, Symbols symbols, Function function, BitSet spilled) {
    this.code = code;
    this.symbols = symbols;
    this.function = function;
    this.spilled = spilled;
    frame = code.parameterSlot(0);
  }

  /** Moves into slots what the function would otherwise read from the frame at each use. */
  void hoist(List<ArraySlot> arrays) {
    for (Input input : function.inputs()) {
      hoist(input);
    }
    for (ArraySlot array : arrays) {
      loadAddress(array);
      addresses.put(array.index(), keep(TypeKind.LONG));
      for (int axis = 0; axis < array.rank(); axis++) {
        if (array.stride(axis) instanceof Input stride) {
          hoist(stride);
        }
      }
    }
    for (LocalArray array : function.localArrays()) {
      load(array);
      localArrays.put(array.id(), keep(TypeKind.REFERENCE));
    }
  }

  private void hoist(Input input) {
    load(input);
    inputs.put(input, keep(kind(input.type())));
  }

  private int keep(TypeKind kind) {
    int slot = code.allocateLocal(kind);
    code.storeLocal(kind, slot);
    return slot;
  }

  CodeBuilder loadFrame() {
    return code.aload(frame);
  }

  void load(Value value) {
    if (value instanceof Constant constant) {
      loadConstant(constant);
    } else if (value instanceof Variable variable) {
      if (spilled.get(variable.id())) {
        loadWord("spills", symbols.placeOf(function, variable), variable.type());
      } else {
        code.loadLocal(kind(variable.type()), slotOf(variable));
      }
    } else if (value instanceof Input input) {
      Integer slot = inputs.get(input);
      if (slot == null) {
        loadWord("words", input.index(), input.type());
      } else {
        code.loadLocal(kind(input.type()), slot);
      }
    }
  }

  void load(LocalArray array) {
    Integer slot = localArrays.get(array.id());
    if (slot == null) {
      loadFrame()
          .getfield(FRAME, "localArrays", CD_Object.arrayType())
          .loadConstant(symbols.placeOf(function, array))
          .aaload()
          .checkcast(Names.of(array.type()).arrayType());
    } else {
      code.aload(slot);
    }
  }

  /** Pushes the address of an array's first element. */
  void loadAddress(ArraySlot array) {
    Integer slot = addresses.get(array.index());
    if (slot == null) {
      loadWord("addresses", array.index(), Type.LONG);
    } else {
      code.lload(slot);
    }
  }

  void store(Variable variable) {
    if (spilled.get(variable.id())) {
      storeWord("spills", symbols.placeOf(function, variable), variable.type());
    } else {
      code.storeLocal(kind(variable.type()), slotOf(variable));
    }
  }

  /** From here on, the variables whose ids are in {@code byRow} are those of one row of a step. */
  void selectRow(int row, BitSet byRow) {
    this.row = row;
    this.byRow = byRow;
  }

  /** Returns a number for a variable, as the selected row sees it. */
  int keyOf(Variable variable) {
    return variable.id() + (byRow.get(variable.id()) ? row * function.variableCount() : 0);
  }

  private int slotOf(Variable variable) {
    Integer slot = variables.get(keyOf(variable));
    if (slot == null) {
      slot = code.allocateLocal(kind(variable.type()));
      variables.put(keyOf(variable), slot);
    }
    return slot;
  }

  private void loadConstant(Constant constant) {
    long word = constant.word();
    if (code.constantPool().size() > MAX_POOL_SIZE) {
      for (int shift = 48; shift >= 0; shift -= 16) {
        code.sipush((short) (word >> shift));
      }
      code.invokestatic(
          FRAME, "join", MethodTypeDesc.of(CD_long, CD_short, CD_short, CD_short, CD_short));
      fromWord(constant.type());
      return;
    }
    switch (constant.type()) {
      case BOOL, INT -> code.loadConstant((int) word);
      case LONG -> code.loadConstant(word);
      case FLOAT -> code.loadConstant(constant.asFloat());
      case DOUBLE -> code.loadConstant(constant.asDouble());
    }
  }

  /** Pushes a number from one of the frame's arrays of words. */
  void loadWord(String field, int index, Type type) {
    loadFrame().getfield(FRAME, field, WORDS).loadConstant(index).laload();
    fromWord(type);
  }

  /** Pops a number into one of the frame's arrays of words. */
  void storeWord(String field, int index, Type type) {
    if (type.isFloating()) {
      toBits(code, type);
    }
    if (type.byteSize() == 4) {
      code.i2l();
    }
    loadFrame().getfield(FRAME, field, WORDS).loadConstant(index).dup2_x2().pop2().lastore();
  }

  private void fromWord(Type type) {
    if (type.byteSize() == 4) {
      code.l2i();
    }
    if (type.isFloating()) {
      fromBits(code, type);
    }
  }

  static void toBits(CodeBuilder code, Type floating) {
    if (floating == Type.FLOAT) {
      code.invokestatic(CD_Float, "floatToRawIntBits", MethodTypeDesc.of(CD_int, CD_float));
    } else {
      code.invokestatic(CD_Double, "doubleToRawLongBits", MethodTypeDesc.of(CD_long, CD_double));
    }
  }

  static void fromBits(CodeBuilder code, Type floating) {
    if (floating == Type.FLOAT) {
      code.invokestatic(CD_Float, "intBitsToFloat", MethodTypeDesc.of(CD_float, CD_int));
    } else {
      code.invokestatic(CD_Double, "longBitsToDouble", MethodTypeDesc.of(CD_double, CD_long));
    }
  }
}
