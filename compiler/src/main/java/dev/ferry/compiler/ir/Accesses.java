package dev.ferry.compiler.ir;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeMap;

/**
 * The read and write sets of a function, which order its launches.
 *
 * @param read the arrays that it loads from or adds to
 * @param written the arrays that it stores or adds to
 */
public record Accesses(Set<ArraySlot> read, Set<ArraySlot> written) {
  /** Returns what {@code function} itself touches. */
  public static Accesses of(Function function) {
    Set<ArraySlot> read = new LinkedHashSet<>();
    Set<ArraySlot> written = new LinkedHashSet<>();
    for (Instruction instruction : function.instructions()) {
      if (instruction instanceof Instruction.Load load) {
        read.add(load.array());
      } else if (instruction instanceof Instruction.Store store) {
        written.add(store.array());
      } else if (instruction instanceof Instruction.AtomicAdd add) {
        read.add(add.array());
        written.add(add.array());
      }
    }
    return new Accesses(read, written);
  }

  /** Returns the arrays in either set, in the order of their indices. */
  public List<ArraySlot> all() {
    TreeMap<Integer, ArraySlot> all = new TreeMap<>();
    for (Set<ArraySlot> set : List.of(read, written)) {
      for (ArraySlot array : set) {
        all.put(array.index(), array);
      }
    }
    return List.copyOf(all.values());
  }
}
