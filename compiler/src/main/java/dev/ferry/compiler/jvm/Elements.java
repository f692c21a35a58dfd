package dev.ferry.compiler.jvm;

import static dev.ferry.compiler.jvm.Names.SEGMENT;
import static java.lang.constant.ConstantDescs.CD_VarHandle;
import static java.lang.constant.ConstantDescs.CD_long;
import static java.lang.constant.ConstantDescs.CD_void;

import dev.ferry.compiler.ir.Element;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.foreign.ValueLayout;

/**
 * Prints the calls that move one part of an element. Each comes in two halves, around its address.
 */
final class Elements {
  private final CodeBuilder code;
  private final PrintedClass printed;

  Elements(CodeBuilder code, PrintedClass printed) {
    this.code = code;
    this.printed = printed;
  }

  /** Pushes what comes before the address of a {@link #get} or a {@link #set}. */
  void begin(Element element) {
    printed.loadMemory(code);
    printed.load(code, layoutOf(element), layoutType(element));
  }

  void get(Element element) {
    code.invokeinterface(
        SEGMENT, "get", MethodTypeDesc.of(carrier(element), layoutType(element), CD_long));
  }

  void set(Element element) {
    code.conversion(Names.kind(element.type()), TypeKind.from(carrier(element)));
    code.invokeinterface(
        SEGMENT, "set", MethodTypeDesc.of(CD_void, layoutType(element), CD_long, carrier(element)));
  }

  /** Pushes what comes before the address of an {@link #add}. */
  void beginAdd(Element element) {
    ValueLayout aligned = element == Element.INT ? ValueLayout.JAVA_INT : ValueLayout.JAVA_LONG;
    printed.load(code, aligned.varHandle(), CD_VarHandle);
    printed.loadMemory(code);
  }

  void add(Element element) {
    ClassDesc type = carrier(element);
    code.invokevirtual(CD_VarHandle, "getAndAdd", MethodTypeDesc.of(type, SEGMENT, CD_long, type));
    if (element == Element.INT) {
      code.pop();
    } else {
      code.pop2();
    }
  }

  private static ClassDesc carrier(Element element) {
    return Names.of(layoutOf(element).carrier());
  }

  private static ValueLayout layoutOf(Element element) {
    return switch (element) {
      case BYTE -> ValueLayout.JAVA_BYTE;
      case SHORT -> ValueLayout.JAVA_SHORT_UNALIGNED;
      case INT -> ValueLayout.JAVA_INT_UNALIGNED;
      case LONG -> ValueLayout.JAVA_LONG_UNALIGNED;
      case FLOAT, COMPLEX_FLOAT -> ValueLayout.JAVA_FLOAT_UNALIGNED;
      case DOUBLE, COMPLEX_DOUBLE -> ValueLayout.JAVA_DOUBLE_UNALIGNED;
    };
  }

  private static ClassDesc layoutType(Element element) {
    return Names.of(
        switch (element) {
          case BYTE -> ValueLayout.OfByte.class;
          case SHORT -> ValueLayout.OfShort.class;
          case INT -> ValueLayout.OfInt.class;
          case LONG -> ValueLayout.OfLong.class;
          case FLOAT, COMPLEX_FLOAT -> ValueLayout.OfFloat.class;
          case DOUBLE, COMPLEX_DOUBLE -> ValueLayout.OfDouble.class;
        });
  }
}
