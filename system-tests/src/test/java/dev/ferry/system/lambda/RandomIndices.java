package dev.ferry.system.lambda;

import java.util.ArrayList;
import java.util.List;
import java.util.random.RandomGenerator;

/**
 * Writes a kernel whose indices, and the guards around them, are nearly right. They are made of
 * what the host's proofs reason about. Each run draws new extents and captured numbers, so one
 * kernel is right in some launches and wrong in others.
 */
final class RandomIndices {
  /** Elements on each side of the view make an unchecked access harmless, and so silent. */
  private static final String LAUNCH =
      """
      var random = trial.random();
      long length = random.nextInt(1, 14);
      var x = trial.noise(INT64, length + 40).subBuffer(20, length);
      long rows = random.nextInt(1, 7), columns = random.nextInt(1, 5);
      var bytes = trial.noise(INT8, rows, columns);
      var out = trial.noise(INT64, rows, columns);
      int a = random.nextInt(6) > 0 ? random.nextInt(-2, 6) : Integer.MAX_VALUE - random.nextInt(-2, 3);
      long b = random.nextInt(6) > 0 ? random.nextInt(-2, 6) : Long.MAX_VALUE - random.nextInt(-2, 3);
      stream.forEach(rows, columns, (i, j) -> {
      %s
      });
      """;

  private final RandomGenerator random;
  private final List<String> leaves =
      new ArrayList<>(List.of("i", "i", "j", "((int) i)", "a", "b", "x.length()"));

  private RandomIndices(RandomGenerator random) {
    this.random = random;
  }

  static String source(String name, RandomGenerator random) {
    RandomIndices kernel = new RandomIndices(random);
    return Javac.stepsSource(name, "", LAUNCH.formatted(kernel.statement(random.nextInt(4))));
  }

  private String pick(String choices) {
    List<String> all = List.of(choices.split(" ", -1));
    return all.get(random.nextInt(all.size()));
  }

  private String number(int depth) {
    if (depth == 0) {
      return switch (random.nextInt(12)) {
        case 0, 1 -> pick("0 1 2 3 5");
        case 2 -> "bytes.get(i, j)";
        default ->
            leaves.get(
                leaves.size() - 1 - (int) (Math.pow(random.nextDouble(), 2) * leaves.size()));
      };
    }
    String a = number(depth - 1);
    String b = number(random.nextInt(depth));
    return switch (random.nextInt(12)) {
      case 0, 1, 2 -> "(%s %s %s)".formatted(a, pick("+ -"), pick("1 1 2 1L"));
      case 3, 4 -> "(%s %s %s)".formatted(a, pick("+ - + - * & | ^"), b);
      case 5 -> "(%s %s %s)".formatted(a, pick("* / % & >> >>> <<"), pick("1 2 3 7 -1 30 62"));
      case 6 ->
          "(%s %s %s)".formatted(a, pick("+ - *"), pick("0x7fffffff 0x100000000L Long.MAX_VALUE"));
      case 7 -> "(%s (%s))".formatted(pick("(int) (int) (byte) (char) (long) - ~"), "0 + " + a);
      case 8 -> "Math.%s((long) %s, %s)".formatted(pick("min max"), a, b);
      case 9 -> "Math.abs(%s)".formatted(a);
      case 10 -> "(%s %% x.length())".formatted(a);
      default -> "(%s ? %s : %s)".formatted(comparison(a), a, b);
    };
  }

  private String comparison(String value) {
    return switch (random.nextInt(3)) {
      case 0 -> "%s %s %s".formatted(value, pick(">= >= > != =="), pick("0 0 1 -1"));
      case 1 -> "%s %s x.length() + %s".formatted(value, pick("< < <= !="), pick("0 0 -1 1"));
      default -> "%s %s %s".formatted(value, pick("< <= > >= != =="), number(0));
    };
  }

  /** Returns one access within {@code depth} loops and guards. */
  private String statement(int depth) {
    if (depth == 0) {
      return "out.set(i, j, out.get(i, j) * 3 + x.get(%s));".formatted(number(random.nextInt(3)));
    }
    String type = pick("int long");
    String name = "v" + depth;
    String start = "%s %s = (%1$s) (long) %s".formatted(type, name, number(random.nextInt(3)));
    String limit = number(1);
    String shifted = "(%s + %s)".formatted(name, pick("0 0 1 -1 a b"));
    leaves.add(name);
    String opening =
        switch (random.nextInt(6)) {
          case 0 ->
              "for (%s, n%s = 0; %2$s < %s && n%2$s < 20; %2$s += %s, n%2$s++)"
                  .formatted(start, name, limit, pick("1 1 2"));
          case 1 -> "for (%s & 7; %s >= %s; %2$s--)".formatted(start, name, pick("0 0 1 -1"));
          case 2 ->
              "%s; if (%s) %s = %3$s %s 1;".formatted(start, comparison(name), name, pick("+ -"));
          case 3 -> "%s; if (!(%s)) return;".formatted(start, comparison(shifted));
          default ->
              "%s; if (%s %s 0 && %2$s %s x.length())"
                  .formatted(start, shifted, pick(">= >= >"), pick("< < <="));
        };
    return opening + " {\n" + statement(depth - 1) + "\n}";
  }
}
