package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Type;
import java.util.regex.Pattern;

/** How C spells types, constants and words. */
final class Spelling {
  private static final Pattern UNSAFE = Pattern.compile("[^A-Za-z0-9_.:$ -]");

  private Spelling() {}

  static String of(Type type) {
    return switch (type) {
      case BOOL -> "int";
      case INT -> "int32_t";
      case LONG -> "int64_t";
      case FLOAT -> "float";
      case DOUBLE -> "double";
    };
  }

  /** Returns an expression with exactly the constant's type and bits, which binds tightly. */
  static String of(Constant constant) {
    long word = constant.word();
    return switch (constant.type()) {
      case BOOL, INT -> word == Integer.MIN_VALUE ? "(-2147483647 - 1)" : enclosed("" + word);
      case LONG -> "((int64_t) " + literal(word) + ")";
      case FLOAT ->
          word == 0 || isNormal(constant.asFloat(), Float.MIN_NORMAL)
              ? enclosed(Float.toHexString(constant.asFloat()) + "f")
              : fromWord(Type.FLOAT, literal(word));
      case DOUBLE ->
          word == 0 || isNormal(constant.asDouble(), Double.MIN_NORMAL)
              ? enclosed(Double.toHexString(constant.asDouble()))
              : fromWord(Type.DOUBLE, literal(word));
    };
  }

  private static boolean isNormal(double number, double least) {
    return Double.isFinite(number) && Math.abs(number) >= least;
  }

  private static String enclosed(String number) {
    return number.startsWith("-") ? "(" + number + ")" : number;
  }

  /** Returns a signed integer. It has no suffix, since compilers disagree on what those mean. */
  static String literal(long word) {
    return word == Long.MIN_VALUE ? "(-9223372036854775807 - 1)" : Long.toString(word);
  }

  /** Returns the value that a word holds. */
  static String fromWord(Type type, String word) {
    return switch (type) {
      case BOOL, INT -> "(int32_t) " + word;
      case LONG -> word;
      case FLOAT -> "JAVA_FLOAT(" + word + ")";
      case DOUBLE -> "JAVA_DOUBLE(" + word + ")";
    };
  }

  /** Returns the word that holds a value. */
  static String toWord(Type type, String value) {
    return switch (type) {
      case BOOL, INT, LONG -> value;
      case FLOAT -> "(int32_t) JAVA_FLOAT_BITS(" + value + ")";
      case DOUBLE -> "(int64_t) JAVA_DOUBLE_BITS(" + value + ")";
    };
  }

  /** Returns a comment with the user's text, less whatever could end it or mean something. */
  static String comment(String text) {
    return "/* " + UNSAFE.matcher(text).replaceAll("_") + " */";
  }
}
