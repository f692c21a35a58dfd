package dev.ferry.compiler.c;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Lists;
import com.google.common.collect.Multiset;
import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Table;
import dev.ferry.compiler.ir.Type;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * The names that a program's functions share, which grow as they are printed. All are declared
 * before the first label, because C++ forbids a jump past a declaration.
 */
final class Frame {
  private static final int NAMES_A_LINE = 12;

  private final Program program;
  private final Style style;
  private final boolean loopsMayBeCut;
  private final Scalars scalars = new Scalars();
  private final Map<Type, List<String>> variables = new EnumMap<>(Type.class);
  private final Map<Table, String> tables = new LinkedHashMap<>();
  private final Map<Fault, Integer> faults = new HashMap<>();
  private final Multiset<Function> calls = HashMultiset.create();
  private int faultValues;
  private boolean usesDouble;

  Frame(Program program, Style style) {
    this.program = program;
    this.style = style;
    loopsMayBeCut = style == Style.RUSTICL && Loops.occurIn(program);
    program.faults().forEach(fault -> faults.put(fault, faults.size()));
  }

  Style style() {
    return style;
  }

  /** Returns whether the driver may end a loop early, and go on as if its test had said so. */
  boolean loopsMayBeCut() {
    return loopsMayBeCut;
  }

  Scalars scalars() {
    return scalars;
  }

  boolean isEntry(Function function) {
    return function == program.entry();
  }

  /** Returns what the names of a function's variables and labels start with. */
  String prefix(Function function) {
    return isEntry(function) ? "" : "f" + program.functions().indexOf(function) + "_";
  }

  /** Returns the number of a new call of {@code callee}, counting from 0. */
  int addCaller(Function callee) {
    return calls.add(callee, 1);
  }

  int callers(Function callee) {
    return calls.count(callee);
  }

  void declare(Type type, String declarator) {
    noteUseOf(type);
    variables.computeIfAbsent(type, _ -> new ArrayList<>()).add(declarator);
  }

  void noteUseOf(Type type) {
    usesDouble |= type == Type.DOUBLE;
  }

  boolean usesDouble() {
    return usesDouble;
  }

  /** Returns the name of the array that holds a table's words. */
  String table(Table table) {
    tables.putIfAbsent(table, "table" + tables.size());
    return requireNonNull(tables.get(table));
  }

  /** Returns the number of a fault that carries so many values. */
  int fault(Fault fault, int values) {
    faultValues = Math.max(faultValues, values);
    return requireNonNull(faults.get(fault));
  }

  /** Returns the most values that a fault carries. */
  int faultValues() {
    return faultValues;
  }

  /** Returns the declarations of one scope, and starts on those of the next. */
  String takeDeclarations() {
    StringBuilder text = new StringBuilder();
    tables.forEach((table, name) -> text.append(definition(table, name)));
    variables.forEach(
        (type, names) -> {
          boolean hides = style == Style.OCLGRIND && type.isInteger();
          text.append(hides ? "volatile " : "").append(Spelling.of(type));
          text.append(' ').append(list(names)).append(";\n");
        });
    variables.clear();
    for (int index = 0; index < faultValues; index++) {
      text.append("int64_t value").append(index).append(" = 0;\n");
    }
    return text.toString();
  }

  private static String definition(Table table, String name) {
    List<String> words = Lists.transform(table.entries(), entry -> Spelling.literal(entry.word()));
    return "JAVA_TABLE int%s_t %s[] = {%s};\n"
        .formatted(8 * table.type().byteSize(), name, words.isEmpty() ? "0" : list(words));
  }

  private static String list(List<String> items) {
    return String.join(
        ",\n    ",
        Lists.transform(Lists.partition(items, NAMES_A_LINE), line -> String.join(", ", line)));
  }
}
