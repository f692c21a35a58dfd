package dev.ferry.compiler.pass;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.BasicBlock;
import dev.ferry.compiler.ir.Exit;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.ir.Instruction;
import dev.ferry.compiler.ir.Instruction.Store;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the arrays in which every item that returns has set the element at its own coordinates. */
public final class Overwrites {
  /** An array, and the axis of the launch that each of its own follows. */
  @SuppressWarnings("ArrayRecordComponent")
  private record Cover(ArraySlot array, int[] axes) {}

  private final @Nullable Cover[] bySlot;

  /** Follows {@code item}, and leaves out the slots that are {@code read}. */
  public Overwrites(Function item, boolean[] read) {
    bySlot = new Cover[read.length];
    Set<List<Integer>> stores = storesOnEveryWay(item);
    for (Instruction instruction : item.instructions()) {
      if (instruction instanceof Store store && isAtOwnCoordinates(store, item)) {
        boolean isWhole = !read[store.array().index()];
        for (int part = 0; part < store.array().element().parts(); part++) {
          isWhole &= stores.contains(keyOf(store, part, item));
        }
        if (isWhole) {
          bySlot[store.array().index()] = new Cover(store.array(), axesOf(store, item));
        }
      }
    }
  }

  /** A way back to a loop's start has only stored more, so it need not be followed. */
  private static Set<List<Integer>> storesOnEveryWay(Function item) {
    List<Set<List<Integer>>> after = new ArrayList<>();
    Set<List<Integer>> atReturn = null;
    for (BasicBlock block : item.blocks()) {
      Set<List<Integer>> stores = block.index() == 0 ? new HashSet<>() : null;
      for (BasicBlock before : block.predecessors()) {
        stores = before.index() < block.index() ? meet(stores, after.get(before.index())) : stores;
      }
      after.add(requireNonNull(stores));
      for (Instruction instruction : block.instructions()) {
        if (instruction instanceof Store store && isAtOwnCoordinates(store, item)) {
          stores.add(keyOf(store, store.part(), item));
        }
      }
      atReturn = block.exit() instanceof Exit.Return ? meet(atReturn, stores) : atReturn;
    }
    return atReturn == null ? Set.of() : atReturn;
  }

  private static Set<List<Integer>> meet(
      @Nullable Set<List<Integer>> known, Set<List<Integer>> other) {
    Set<List<Integer>> both = new HashSet<>(other);
    both.retainAll(known == null ? other : known);
    return both;
  }

  private static boolean isAtOwnCoordinates(Store store, Function item) {
    return store.indices().size() == item.parameters().size()
        && store.indices().containsAll(item.parameters());
  }

  private static int[] axesOf(Store store, Function item) {
    int[] axes = new int[store.indices().size()];
    for (int axis = 0; axis < axes.length; axis++) {
      axes[store.indices().indexOf(item.parameters().get(axis))] = axis;
    }
    return axes;
  }

  /** Returns the slot, the part and the axes. A record's methods would slow the first kernel. */
  private static List<Integer> keyOf(Store store, int part, Function item) {
    List<Integer> key = new ArrayList<>(List.of(store.array().index(), part));
    key.addAll(Ints.asList(axesOf(store, item)));
    return key;
  }

  /** Returns whether the items of a launch with these words, together, set every element. */
  public boolean covers(int slot, long[] words) {
    Cover cover = bySlot[slot];
    if (cover == null) {
      return false;
    }
    for (int axis = 0; axis < cover.axes().length; axis++) {
      if (words[cover.axes()[axis]] != words[cover.array().firstWord() + axis]) {
        return false;
      }
    }
    return true;
  }
}
