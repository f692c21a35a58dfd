package dev.ferry.compiler.front;

import com.google.common.math.LongMath;
import dev.ferry.compiler.front.Operand.LocalData;
import dev.ferry.compiler.front.Operand.Primitive;
import dev.ferry.compiler.front.Operand.Probes;
import dev.ferry.compiler.front.Operand.TableData;
import dev.ferry.compiler.front.Operand.Unset;
import dev.ferry.compiler.ir.Builder;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Instruction.Clear;
import dev.ferry.compiler.ir.Instruction.StoreLocal;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Operator;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Table;
import dev.ferry.compiler.ir.Type;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.TypeKind;
import java.util.ArrayList;
import java.util.List;

/** Java's own arrays: those that a kernel makes, and the JDK's tables. */
final class LocalArrays {
  private final Translation translation;
  private final Builder code;

  LocalArrays(Translation translation) {
    this.translation = translation;
    code = translation.code();
  }

  Operand make(TypeKind kind, List<Operand> dimensions) {
    if (kind == TypeKind.REFERENCE) {
      throw refuseObjects();
    }
    List<Integer> lengths = new ArrayList<>();
    long total = 1;
    for (Operand dimension : dimensions) {
      if (!(dimension instanceof Primitive(Constant length)) || length.word() < 0) {
        throw translation.refuse(
            "make an array whose length is not a constant of 0 or more",
            "Give it the greatest length that it may need, as a literal or a static final");
      }
      lengths.add((int) length.word());
      total = LongMath.saturatedMultiply(total, length.word());
    }
    Type type = Boxes.typeOf(kind);
    if (total > Program.MAX_LOCAL_BYTES / type.byteSize()) {
      throw translation.refuse(
          "have local arrays above the limit of "
              + Program.MAX_LOCAL_BYTES
              + " bytes, at 4 or 8 an element",
          "Give each item a row of a DeviceArray");
    }
    LocalArray array = code.newLocalArray(type, (int) total);
    code.add(new Clear(array));
    return new LocalData(array, kind, lengths, Constant.of(0));
  }

  Operand length(Operand array) {
    return translation.dereference(array, each -> new Primitive(Constant.of(lengthOf(each))));
  }

  Operand load(Operand array, Value index) {
    return translation.dereference(
        array,
        each -> {
          translation.faults().checkLocalIndex(index, lengthOf(each));
          if (each instanceof TableData(Table table)) {
            return new Primitive(code.load(table, index));
          }
          LocalData local = (LocalData) each;
          List<Integer> row = local.lengths().subList(1, local.lengths().size());
          return row.isEmpty()
              ? new Primitive(code.load(local.array(), offset(local, index)))
              : new LocalData(local.array(), local.kind(), row, offset(local, index));
        });
  }

  void store(Operand array, Value index, Operand value) {
    if (array instanceof Probes) {
      return;
    }
    translation.dereference(
        array,
        each -> {
          translation.faults().checkLocalIndex(index, lengthOf(each));
          if (!(each instanceof LocalData local && value instanceof Primitive(Value number))) {
            throw refuseObjects();
          }
          Value narrowed = new Numbers(translation).cast(number, local.kind());
          code.add(new StoreLocal(local.array(), offset(local, index), narrowed));
          return new Unset();
        });
  }

  private Value offset(LocalData local, Value index) {
    int stride = 1;
    for (int length : local.lengths().subList(1, local.lengths().size())) {
      stride *= length;
    }
    Value distance = code.compute(Operator.MULTIPLY, index, Constant.of(stride));
    return code.compute(Operator.ADD, local.offset(), distance);
  }

  private int lengthOf(Operand array) {
    if (array instanceof LocalData local) {
      return local.lengths().getFirst();
    } else if (array instanceof TableData(Table table)) {
      return table.entries().size();
    }
    throw translation.refuse(
        "use a Java array from outside the kernel",
        "Copy it to a DeviceArray with device.copyOf(HostArray.of(array)), or make it in the kernel");
  }

  private Refusal refuseObjects() {
    return translation.refuse(
        "use an array of objects, or replace a row of an array",
        "Make one such as new float[3][3] and set its numbers."
            + " For an exception's message, use + in place of format");
  }
}
