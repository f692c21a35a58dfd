package dev.ferry.compiler.c;

import dev.ferry.compiler.ir.Input;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToLongFunction;

/** The 64-bit numbers that a body asks of the host, each with how a launch works it out. */
final class Scalars {
  private final Map<String, ToLongFunction<Launch>> byName = new LinkedHashMap<>();

  /** Asks for a number, and returns its name. {@code value} must not keep the program alive. */
  String add(String name, ToLongFunction<Launch> value) {
    byName.putIfAbsent(name, value);
    return name;
  }

  /** Returns an expression for one of the program's inputs. */
  String input(Input input) {
    int index = input.index();
    return Spelling.fromWord(input.type(), add("in" + index, launch -> launch.words()[index]));
  }

  /** Returns the name of the launch's extent along an axis. */
  String extent(int axis) {
    return input(Input.launchExtent(axis));
  }

  /** Returns the name of a 0 that the driver's compiler cannot see through. */
  String hiddenZero() {
    return add("zero", _ -> 0);
  }

  List<String> names() {
    return List.copyOf(byName.keySet());
  }

  List<ToLongFunction<Launch>> values() {
    return List.copyOf(byName.values());
  }
}
