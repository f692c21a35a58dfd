package dev.ferry.compiler.front;

import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.TableData;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Table;
import java.lang.classfile.ClassModel;
import java.lang.classfile.CodeElement;
import java.lang.classfile.CodeModel;
import java.lang.classfile.MethodModel;
import java.lang.classfile.Opcode;
import java.lang.classfile.instruction.ArrayStoreInstruction;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.classfile.instruction.FieldInstruction;
import java.lang.classfile.instruction.NewPrimitiveArrayInstruction;
import java.lang.constant.ConstantDescs;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the JDK's private tables from the code that sets them, since reflection may not. */
final class Initializers {
  private Initializers() {}

  /** Returns the value of a static field, if its initializer is a number or a list of numbers. */
  static @Nullable Operand valueOf(ClassModel type, String name) {
    for (MethodModel method : type.methods()) {
      if (method.methodName().equalsString(ConstantDescs.CLASS_INIT_NAME)) {
        return valueOf(method.code().orElseThrow(), name);
      }
    }
    return null;
  }

  private static @Nullable Operand valueOf(CodeModel initializer, String name) {
    List<Constant> pushed = new ArrayList<>();
    List<Constant> entries = null;
    boolean isPlain = true;
    for (CodeElement element : initializer) {
      if (element instanceof FieldInstruction field && field.opcode() == Opcode.PUTSTATIC) {
        if (isPlain && field.name().equalsString(name)) {
          return entries == null
              ? new Primitive(pushed.getLast())
              : new TableData(new Table(entries.getFirst().type(), List.copyOf(entries)));
        }
        entries = null;
        isPlain = true;
      } else if (element instanceof ConstantInstruction it
          && it.constantValue() instanceof Number n) {
        pushed.add(Boxes.constant(n));
      } else if (isPlain && element instanceof NewPrimitiveArrayInstruction made) {
        Constant zero = Constant.zero(Boxes.typeOf(made.typeKind()));
        entries = new ArrayList<>(Collections.nCopies((int) pushed.removeLast().word(), zero));
      } else if (isPlain && entries != null && element instanceof ArrayStoreInstruction) {
        Constant value = pushed.removeLast();
        entries.set((int) pushed.removeLast().word(), value);
      } else if (element instanceof java.lang.classfile.Instruction other) {
        isPlain &= other.opcode() == Opcode.DUP;
      }
    }
    return null;
  }
}
