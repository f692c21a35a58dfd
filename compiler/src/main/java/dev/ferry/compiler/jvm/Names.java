package dev.ferry.compiler.jvm;

import static java.lang.constant.ConstantDescs.CD_long;

import dev.ferry.compiler.ir.Type;
import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;

/** What bytecode calls the classes and types that printed code uses. */
final class Names {
  static final ClassDesc PRINTED = ClassDesc.of("dev.ferry.compiler.jvm.Printed");
  static final ClassDesc LOOPS = of(Loops.class);
  static final ClassDesc FRAME = of(Frame.class);
  static final ClassDesc FAILED = of(Frame.Failed.class);
  static final ClassDesc SEGMENT = ClassDesc.of("java.lang.foreign.MemorySegment");
  static final ClassDesc MATH = of(Math.class);
  static final ClassDesc WORDS = CD_long.arrayType();

  private Names() {}

  static ClassDesc of(Class<?> type) {
    return ClassDesc.ofDescriptor(type.descriptorString());
  }

  static ClassDesc of(Type type) {
    return kind(type).upperBound();
  }

  static TypeKind kind(Type type) {
    return switch (type) {
      case BOOL, INT -> TypeKind.INT;
      case LONG -> TypeKind.LONG;
      case FLOAT -> TypeKind.FLOAT;
      case DOUBLE -> TypeKind.DOUBLE;
    };
  }
}
