package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.Fault;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.LocalArray;
import dev.ferry.compiler.ir.Program;
import dev.ferry.compiler.ir.Variable;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Numbers a program's functions and faults, and lays out its {@link Frame}. Nothing is recursive,
 * so each local array and each variable can have a fixed place there.
 */
final class Symbols {
  private final Map<Function, Integer> functions = new HashMap<>();
  private final Map<Fault, Integer> faults = new HashMap<>();
  private final Map<Function, Map<Integer, Integer>> arrayPlaces = new HashMap<>();
  private final Map<Function, Integer> firstSpills = new HashMap<>();
  private final List<LocalArray> localArrays = new ArrayList<>();
  private boolean startsItems;
  private int spillCount;

  Symbols(Program program) {
    add(program.entry());
    for (Function function : program.functions()) {
      add(function);
    }
    for (Fault fault : program.faults()) {
      faults.put(fault, faults.size());
    }
    for (Instruction instruction : program.entry().instructions()) {
      startsItems |= instruction instanceof Instruction.StartItem;
    }
  }

  private void add(Function function) {
    functions.put(function, functions.size());
    Map<Integer, Integer> places = new HashMap<>();
    for (LocalArray array : function.localArrays()) {
      places.put(array.id(), localArrays.size());
      localArrays.add(array);
    }
    arrayPlaces.put(function, places);
  }

  String methodName(Function function) {
    return "function".concat(String.valueOf(functions.get(function)));
  }

  int indexOf(Fault fault) {
    return faults.getOrDefault(fault, -1);
  }

  int placeOf(Function function, LocalArray array) {
    return arrayPlaces.getOrDefault(function, Map.of()).getOrDefault(array.id(), -1);
  }

  /** Returns a variable's place among the spills. A function gets room when it first asks. */
  int placeOf(Function function, Variable variable) {
    return placeOfResult(function) + 1 + variable.id();
  }

  /** Returns the place among the spills for what a function returns. */
  int placeOfResult(Function function) {
    Integer first = firstSpills.get(function);
    if (first == null) {
      first = spillCount;
      firstSpills.put(function, first);
      spillCount += 1 + function.variableCount();
    }
    return first;
  }

  int spillCount() {
    return spillCount;
  }

  List<LocalArray> localArrays() {
    return localArrays;
  }

  boolean canFail() {
    return !faults.isEmpty();
  }

  boolean startsItems() {
    return startsItems;
  }
}
