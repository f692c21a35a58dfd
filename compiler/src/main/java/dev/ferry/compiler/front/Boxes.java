package dev.ferry.compiler.front;

import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Type;
import java.lang.classfile.TypeKind;
import java.util.Map;

/** Java's eight primitive types: their IR types, their boxes and their words. */
final class Boxes {
  private static final Map<Class<?>, TypeKind> KINDS =
      Map.of(
          Boolean.class, TypeKind.BOOLEAN,
          Byte.class, TypeKind.BYTE,
          Short.class, TypeKind.SHORT,
          Character.class, TypeKind.CHAR,
          Integer.class, TypeKind.INT,
          Long.class, TypeKind.LONG,
          Float.class, TypeKind.FLOAT,
          Double.class, TypeKind.DOUBLE);

  private Boxes() {}

  static Type typeOf(TypeKind kind) {
    return switch (kind) {
      case LONG -> Type.LONG;
      case FLOAT -> Type.FLOAT;
      case DOUBLE -> Type.DOUBLE;
      default -> Type.INT;
    };
  }

  /** Returns what a box class holds, and REFERENCE for any other class. */
  static TypeKind contentOf(Class<?> type) {
    return KINDS.getOrDefault(type, TypeKind.REFERENCE);
  }

  static Class<?> classOf(TypeKind kind) {
    return box(kind, 0).getClass();
  }

  static long word(Object box) {
    return switch (box) {
      case Double number -> Double.doubleToRawLongBits(number);
      case Float number -> Float.floatToRawIntBits(number);
      case Number number -> number.longValue();
      case Character letter -> letter;
      default -> (Boolean) box ? 1 : 0;
    };
  }

  static Object box(TypeKind kind, long word) {
    return switch (kind) {
      case BOOLEAN -> Boolean.valueOf(word != 0);
      case BYTE -> Byte.valueOf((byte) word);
      case SHORT -> Short.valueOf((short) word);
      case CHAR -> Character.valueOf((char) word);
      case INT -> Integer.valueOf((int) word);
      case FLOAT -> Float.valueOf(Float.intBitsToFloat((int) word));
      case DOUBLE -> Double.valueOf(Double.longBitsToDouble(word));
      default -> Long.valueOf(word);
    };
  }

  static Constant constant(Object box) {
    return new Constant(typeOf(contentOf(box.getClass())), word(box));
  }
}
