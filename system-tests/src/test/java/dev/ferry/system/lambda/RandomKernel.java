package dev.ferry.system.lambda;

import static dev.ferry.system.lambda.Primitive.CHAR;
import static dev.ferry.system.lambda.Primitive.DOUBLE;
import static dev.ferry.system.lambda.Primitive.INT;
import static dev.ferry.system.lambda.Primitive.LONG;
import static java.util.stream.Collectors.joining;

import dev.ferry.system.lambda.RandomExpressions.Source;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntFunction;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * Writes the source of a random kernel, with its helpers and arrays, as a {@code Consumer<Trial>}.
 * The kernel never fails and has no race. Each method has a long {@code h} that comes from loaded
 * data, takes in most values that it computes, and ends up in a result.
 */
final class RandomKernel {
  /** A line of its own before each statement, where {@code h} is in scope. */
  static final String GAP = "// gap";

  /** The most calls in one method. Helpers call only the first, so all fits when inlined. */
  private static final int MAX_CALLS = 3;

  /** A program gets vectors on cpu only when it has this many items to run. */
  private static final int VECTOR_ITEMS = 4_096;

  /** What a kernel is made of. */
  enum Style {
    /** Control flow, helpers, records, local arrays and strided views. */
    TANGLED,
    /** Arithmetic on rows with no gaps, which cpu can give to the vector unit. */
    STRAIGHT
  }

  private final RandomGenerator random;
  private final boolean tangled;
  private final RandomExpressions expressions;
  private final List<Source> scope;
  private final List<Primitive> components;
  private final long[] extents;
  private final List<String> coordinates;
  private final List<String> loops = new ArrayList<>();
  private final List<String> records = new ArrayList<>();
  private StringBuilder out = new StringBuilder();
  private String exit = "";
  private int names;
  private int callsLeft;

  private RandomKernel(long seed, Style style) {
    random = new SplittableRandom(seed);
    tangled = style == Style.TANGLED;
    List<Primitive> types = new ArrayList<>(List.of(Primitive.values()));
    types.addAll(List.of(INT, LONG, Primitive.FLOAT, DOUBLE));
    if (!tangled) {
      types.removeIf(type -> type == CHAR);
      types = IntStream.range(0, random.nextInt(1, 4)).mapToObj(pickFrom(types)).toList();
    }
    expressions = new RandomExpressions(random, types, tangled);
    scope = expressions.scope();
    components = List.of(expressions.type(), expressions.type());
    extents = random.longs(random.nextInt(1, 4), 2, 6).toArray();
    long rows = Arrays.stream(extents, 0, extents.length - 1).reduce(1, Math::multiplyExact);
    extents[extents.length - 1] = random.nextInt(17, 40) + (tangled ? 0 : VECTOR_ITEMS / rows);
    coordinates = List.of("i", "j", "k").subList(0, extents.length);
  }

  private IntFunction<Primitive> pickFrom(List<Primitive> types) {
    return _ -> types.get(random.nextInt(types.size()));
  }

  /** Returns the class, in which {@code members} come first. */
  static String source(String name, long seed, Style style, String members) {
    RandomKernel kernel = new RandomKernel(seed, style);
    String helpers = kernel.tangled ? kernel.helpers() : "";
    return Javac.stepsSource(name, members + helpers, kernel.launch());
  }

  private void line(String format, Object... arguments) {
    out.append(format.formatted(arguments)).append('\n');
  }

  private String name(String prefix) {
    return prefix + names++;
  }

  private String any(Primitive type) {
    return expressions.of(type, random.nextInt(1, 4));
  }

  private String newRecord() {
    return "new Pair(%s, %s)"
        .formatted(expressions.of(components.get(0), 1), expressions.of(components.get(1), 1));
  }

  /** Writes a record and some methods, and leaves calls of the methods in scope. */
  private String helpers() {
    line("record Pair(%s a, %s b) {", components.get(0), components.get(1));
    line(
        "Pair crossed() { return new Pair((%s) b, (%s) a); }",
        components.get(0), components.get(1));
    line("}");
    List<Source> calls = new ArrayList<>();
    for (int count = random.nextInt(1, 4); count > 0; count--) {
      String name = name("helper");
      Primitive result = expressions.type();
      Primitive parameter = expressions.type();
      line("static %s %s(long h, %s p, Pair r) {", result, name, parameter);
      scope.add(Source.constant(LONG, "h"));
      scope.add(new Source(parameter, true, false, () -> "p"));
      addRecord("r");
      exit = "return (%s) (h ^ h >>> 32);".formatted(result);
      statements(1, 3);
      line("return (%s) ((%1$s) (h %% 1000) + %s);", result, any(result));
      line("}");
      scope.clear();
      records.clear();
      calls.add(new Source(result, false, true, () -> call(name, parameter)));
      scope.add(calls.getFirst());
      callsLeft = MAX_CALLS;
    }
    scope.addAll(calls);
    String text = out.toString();
    out = new StringBuilder();
    return text;
  }

  private String call(String helper, Primitive parameter) {
    return callsLeft-- > 0
        ? "%s(h, %s, %s)".formatted(helper, expressions.of(parameter, 0), newRecord())
        : "h";
  }

  private void addRecord(String name) {
    records.add(name);
    scope.add(Source.constant(components.get(0), name + ".a()"));
    scope.add(Source.constant(components.get(1), name + ".b()"));
  }

  private String launch() {
    String own = String.join(", ", coordinates);
    for (int count = random.nextInt(2, 4); count > 0; count--) {
      input();
    }
    for (int count = random.nextInt(3); count > 0; count--) {
      Primitive type = expressions.type();
      String name = name("captured");
      // It is not final, so that javac does not take it for a constant.
      line("%s %s = %s;", type, name, type.literal(random));
      scope.add(Source.constant(type, name));
    }
    coordinates.forEach(name -> scope.add(Source.constant(LONG, name)));
    Primitive result = storable();
    String results = array(result, 0);
    scope.add(Source.constant(result, "(%s) %s.get(%s)".formatted(result, results, own)));
    String store = results + ".set(" + own + ", %s);";
    String hashes = tangled ? array(LONG, 0) : "";
    List<Primitive> extras = tangled ? List.of() : List.of(storable(), storable());
    List<String> extraArrays = extras.stream().map(type -> array(type, 0)).toList();
    boolean reduces = random.nextInt(4) == 0;
    String items = Arrays.stream(extents).mapToObj(Long::toString).collect(joining(", "));
    line(
        reduces
            ? "trial.result(\"It\", stream.reduce(%s, (%s) -> {"
            : "stream.forEach(%s, (%s) -> {",
        items,
        own);
    if (tangled) {
      line("long h = %s.get(%s);", hashes, own);
      scope.add(Source.constant(LONG, "h"));
      exit =
          "{ %s.set(%s, h); return%s; }"
              .formatted(hashes, own, reduces ? " (" + result + ") h" : "");
      statements(2, 7);
      line("%s.set(%s, h);", hashes, own);
    } else {
      IntStream.range(0, random.nextInt(3)).forEach(_ -> declare());
      for (int k = 0; k < extras.size(); k++) {
        line("%s.set(%s, %s);", extraArrays.get(k), own, expressions.of(extras.get(k), 3));
      }
    }
    line(store, any(result));
    if (reduces) {
      line("return %s;", any(result));
      line("}, %s, (p, q) -> (%s) (p * 3 - q)));", result.literal(random), result);
    } else {
      line("});");
    }
    return out.toString();
  }

  private Primitive storable() {
    Primitive type = expressions.type();
    return type == CHAR ? INT : type;
  }

  /** Adds an array that is read at the item's neighbours, and if tangled anywhere else too. */
  private void input() {
    Primitive type = storable();
    String name = array(type, 2);
    scope.add(new Source(type, false, false, () -> element(type, name, this::neighbour)));
    if (tangled) {
      scope.add(new Source(type, false, true, () -> element(type, name, a -> anywhere(name, a))));
    }
  }

  private String element(Primitive type, String array, IntFunction<String> index) {
    return IntStream.range(0, extents.length)
        .mapToObj(index)
        .collect(joining(", ", "(" + type + ") " + array + ".get(", ")"));
  }

  private String neighbour(int axis) {
    String own = coordinates.get(axis);
    return tangled && random.nextInt(5) == 0
        ? extents[axis] + " - " + own
        : own + " + " + random.nextInt(3);
  }

  private String anywhere(String array, int axis) {
    return random.nextBoolean()
        ? "Math.floorMod(%s, %s.extent(%s))".formatted(expressions.of(LONG, 0), array, axis)
        : expressions.of(INT, 0) + " & 3";
  }

  /** Declares a view whose extents are those of the launch plus {@code margin}. */
  private String array(Primitive type, int margin) {
    boolean transposed = tangled && random.nextInt(3) == 0;
    List<Long> allocated = new ArrayList<>();
    StringBuilder view = new StringBuilder(transposed ? ".transpose()" : "");
    for (int axis = 0; axis < extents.length; axis++) {
      int from = random.nextInt(3);
      int step = tangled && random.nextInt(3) == 0 ? random.nextInt(2, 4) : 1;
      long to = from + (extents[axis] + margin) * step;
      allocated.add(to + random.nextInt(2));
      view.append(".slice(%s, %s, %s, %s)".formatted(axis, from, to, step));
    }
    String name = name("array");
    line(
        "DeviceArray<%s> %s = trial.noise(%s, %s, %s)%s;",
        type.box,
        name,
        type.dataType,
        tangled && random.nextBoolean() ? "COLUMN_MAJOR" : "ROW_MAJOR",
        (transposed ? allocated.reversed() : allocated)
            .stream().map(Object::toString).collect(joining(", ")),
        view);
    return name;
  }

  /** Writes up to {@code most} statements, whose variables end with them. */
  private void block(int depth, int most) {
    int sources = scope.size();
    int pairs = records.size();
    statements(depth, most);
    scope.subList(sources, scope.size()).clear();
    records.subList(pairs, records.size()).clear();
  }

  private void statements(int depth, int most) {
    int first = scope.size();
    for (int count = random.nextInt(most / 2, most + 1); count > 0; count--) {
      line(GAP);
      statement(depth);
    }
    for (Source made : List.copyOf(scope.subList(first, scope.size()))) {
      line("h = h * 31 + %s;", made.type().bits(expressions.text(made)));
    }
  }

  private void statement(int depth) {
    switch (random.nextInt(depth > 0 ? 13 : 7)) {
      case 0, 1 -> declare();
      case 2, 3 -> assign();
      case 4 -> record();
      case 5 -> localArray();
      case 6 -> leave();
      case 7, 8 -> {
        line("if (%s) {", expressions.condition(1));
        block(depth - 1, 3);
        line("} else {");
        block(depth - 1, 2);
        line("}");
      }
      case 9 -> choice(depth);
      default -> loop(depth);
    }
  }

  private void declare() {
    Primitive type = expressions.type();
    String name = name("v");
    if (tangled && random.nextInt(5) == 0) {
      line("%s %s = %s;", type.box, name, any(type));
      scope.add(Source.constant(type, "(" + type + ") " + name));
    } else {
      line("%s %s = %s;", type, name, any(type));
      scope.add(new Source(type, true, false, () -> name));
    }
  }

  private void assign() {
    List<Source> variables = scope.stream().filter(Source::isAssignable).toList();
    if (variables.isEmpty()) {
      declare();
      return;
    }
    Source variable = expressions.pick(variables);
    String place = expressions.text(variable);
    switch (random.nextInt(5)) {
      case 0 -> line("%s%s;", place, expressions.pick(List.of("++", "--")));
      case 1, 2 -> line("%s = %s;", place, any(variable.type()));
      default ->
          line(
              "%s %s= %s;",
              place, expressions.pick(List.of("+", "-", "*")), any(expressions.type()));
    }
  }

  private void record() {
    if (records.isEmpty() || random.nextInt(3) == 0) {
      String name = name("pair");
      line("Pair %s = %s;", name, newRecord());
      addRecord(name);
    } else {
      line(
          "%s = %s ? %s.crossed() : %s;",
          expressions.pick(records),
          expressions.condition(0),
          expressions.pick(records),
          random.nextBoolean() ? newRecord() : expressions.pick(records));
    }
  }

  private void localArray() {
    Primitive type = expressions.type();
    String name = name("local");
    if (random.nextBoolean()) {
      line("%s[] %s = new %1$s[4];", type, name);
    } else {
      line(
          "%s",
          IntStream.range(0, 4)
              .mapToObj(_ -> expressions.of(type, 0))
              .collect(joining(", ", type + "[] " + name + " = {", "};")));
    }
    line("%s[(int) h & 3] = %s;", name, any(type));
    scope.add(new Source(type, true, false, () -> name + "[" + random.nextInt(4) + "]"));
    scope.add(new Source(type, true, true, () -> name + "[" + expressions.of(INT, 0) + " & 3]"));
  }

  private void leave() {
    String jump =
        loops.isEmpty() || random.nextInt(5) == 0
            ? exit
            : (random.nextBoolean() ? "break " : "continue ") + expressions.pick(loops) + ";";
    line("if ((h >>> %s & 3) == 1 && %s) %s", random.nextInt(9), expressions.condition(0), jump);
  }

  private void choice(int depth) {
    int spread = random.nextBoolean() ? 1 : 1000;
    line("switch ((int) (h + %s) %% 4 * %s) {", expressions.of(INT, 1), spread);
    for (int label = -1; label < 3; label++) {
      line(label == 1 ? "default: {" : "case " + label * spread + ": {");
      block(depth - 1, 1);
      line("h += %s;", label + 2);
      line(random.nextInt(3) == 0 ? "}" : "break; }");
    }
    line("}");
  }

  private void loop(int depth) {
    String label = name("loop");
    String counter = name("n");
    Primitive type = random.nextBoolean() ? INT : LONG;
    String bound =
        random.nextBoolean() ? "" + random.nextInt(5) : "(" + expressions.of(type, 0) + " & 3)";
    int form = random.nextInt(4);
    switch (form) {
      case 0 -> line("%s: for (%s %s = 0; %3$s < %s; %3$s++) {", label, type, counter, bound);
      case 1 -> line("%s: for (%s %s = %s; %3$s >= 0; %3$s -= 2) {", label, type, counter, bound);
      case 2 -> line("%s %s = 0; %s: while (%2$s++ < %s) {", type, counter, label, bound);
      default -> line("%s %s = 0; %s: do {", type, counter, label);
    }
    loops.add(label);
    scope.add(Source.constant(type, counter));
    line("h = h * 5 + %s;", counter);
    block(depth - 1, 3);
    scope.removeLast();
    loops.removeLast();
    line(form == 3 ? "} while (++%s < %s);" : "}", counter, bound);
  }
}
