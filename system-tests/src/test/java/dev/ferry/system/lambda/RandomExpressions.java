package dev.ferry.system.lambda;

import static dev.ferry.system.lambda.Primitive.FLOAT;
import static dev.ferry.system.lambda.Primitive.INT;
import static dev.ferry.system.lambda.Primitive.LONG;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.random.RandomGenerator;

/** Writes random expressions that never throw, from the sources that are in scope. */
final class RandomExpressions {
  /** A variable, an element, a component or a call, which may hold expressions of its own. */
  record Source(Primitive type, boolean isAssignable, boolean isNested, Supplier<String> text) {
    static Source constant(Primitive type, String text) {
      return new Source(type, false, false, () -> text);
    }
  }

  private final RandomGenerator random;
  private final List<Primitive> types;
  private final boolean branches;
  private final List<Source> scope = new ArrayList<>();
  private int nesting;

  /** Without {@code branches}, it keeps to what a vector unit can do. */
  RandomExpressions(RandomGenerator random, List<Primitive> types, boolean branches) {
    this.random = random;
    this.types = types;
    this.branches = branches;
  }

  /** Returns the sources, for the caller to add to and cut back. */
  List<Source> scope() {
    return scope;
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private String pick(String choices) {
    return pick(List.of(choices.split(" ")));
  }

  Primitive type() {
    return pick(types);
  }

  /** Returns an expression whose type is exactly {@code type}. */
  String of(Primitive type, int depth) {
    if (depth == 0) {
      return leaf(type);
    } else if (type.isNarrow() || random.nextInt(7) == 0) {
      return "((%s) %s)".formatted(type, of(type.isNarrow() ? wide() : type(), depth - 1));
    }
    String a = of(type, random.nextInt(depth));
    String b = of(type, depth - 1);
    return switch (random.nextInt(10)) {
      case 0 -> "(%s ? %s : %s)".formatted(condition(depth - 1), a, b);
      case 1 -> "Math.%s(%s, %s)".formatted(pick("min max"), a, b);
      case 2 -> "%s(%s)".formatted(pick("Math.abs -"), b);
      case 3, 4, 5 -> "(%s %s %s)".formatted(a, pick("+ - *"), b);
      default -> type.isFloating() ? floating(type, a, b) : whole(type, a, b);
    };
  }

  private Primitive wide() {
    Primitive type = type();
    return type.isNarrow() ? INT : type;
  }

  private String floating(Primitive type, String a, String b) {
    return switch (random.nextInt(branches ? 8 : 4)) {
      case 0, 1 -> "(%s / %s)".formatted(a, b);
      case 2 -> "((%s) Math.sqrt(%s))".formatted(type, b);
      case 3 -> "Math.fma(%s, %s, %s)".formatted(a, b, leaf(type));
      case 4 -> "(%s %% %s)".formatted(a, b);
      case 5 -> "Math.%s(%s)".formatted(pick("signum ulp nextUp"), b);
      default ->
          type == FLOAT
              ? "(%s + Math.round(%s))".formatted(a, b)
              : "Math.%s(%s)".formatted(pick("floor ceil rint"), b);
    };
  }

  private String whole(Primitive type, String a, String b) {
    return switch (random.nextInt(branches ? 9 : 5)) {
      case 0, 1 -> "(%s %s %s)".formatted(a, pick("& | ^ ^~"), b);
      case 2 -> "(%s %s %s)".formatted(a, pick("<< >> >>>"), b);
      case 3 -> "(%s %s %s)".formatted(b, pick("<< >> >>>"), random.nextInt(-2, 70));
      case 4 -> "(%s %s %s)".formatted(b, pick("/ %"), pick("2 3 8 -1 -4 1000"));
      case 5 -> "(%s %s (%s | 1))".formatted(a, pick("/ %"), b);
      case 6 -> "Math.%s(%s, %s | 2)".formatted(pick("floorDiv floorMod"), a, b);
      case 7 -> "(%s + %s.compare(%s, %s))".formatted(leaf(type), type.box, a, b);
      default ->
          "((%s) %s.%s(%s))"
              .formatted(type, type.box, pick("bitCount numberOfLeadingZeros reverseBytes"), b);
    };
  }

  /** Returns a condition. Javac may find it constant, so it must not be a loop's. */
  String condition(int depth) {
    Primitive type = type();
    String comparison =
        "(%s %s %s)".formatted(of(type, depth), pick("< <= > >= == != < >"), of(type, 0));
    return switch (branches && depth > 0 ? random.nextInt(6) : 5) {
      case 0, 1 -> "(%s %s %s)".formatted(comparison, pick("&& || & | ^"), condition(depth - 1));
      case 2 -> "((%s & 3) != 0)".formatted(of(LONG, depth));
      default -> random.nextInt(4) == 0 ? "!" + comparison : comparison;
    };
  }

  private String leaf(Primitive type) {
    if (random.nextInt(6) == 0) {
      return type.literal(random);
    }
    List<Source> usable = scope.stream().filter(s -> nesting == 0 || !s.isNested()).toList();
    List<Source> alike = usable.stream().filter(source -> source.type() == type).toList();
    Source source = pick(alike.isEmpty() || random.nextInt(5) == 0 ? usable : alike);
    return "((%s) %s)".formatted(type, text(source));
  }

  /** Returns the text of a source, in which no other source holds expressions. */
  String text(Source source) {
    nesting++;
    String text = source.text().get();
    nesting--;
    return text;
  }
}
