package dev.ferry.compiler.jvm;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Constant;
import dev.ferry.compiler.ir.Value;
import java.lang.classfile.CodeBuilder;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Prints the address of an element as {@code (base & MASK) + columns * step + offset}. The base is
 * the same along a row, and often for neighbouring elements, so the JIT computes it once. The mask
 * changes no address, but shows the JIT that the segment's own bounds check cannot fail.
 */
final class Addresses {
  private static final long MASK = (1L << 62) - 1;

  /** These keep a base less than {@code -ORIGIN} below its element, and so positive. */
  private static final long MAX_OFFSET = -HostProgram.ORIGIN / 2;

  private static final long MAX_STEP = MAX_OFFSET / Sweep.MAX_TILE_ITEMS;

  private final CodeBuilder code;
  private final Homes homes;
  private final Definitions definitions;
  private final @Nullable Nest nest;

  /** There is a nest if the method holds the loops around these accesses. */
  Addresses(CodeBuilder code, Homes homes, Definitions definitions, @Nullable Nest nest) {
    this.code = code;
    this.homes = homes;
    this.definitions = definitions;
    this.nest = nest;
  }

  /** Pushes the offset in memory of what lies {@code parts} after the start of an element. */
  void load(ArraySlot array, List<Value> indices, int parts) {
    long bytes = (long) array.element().partBytes() * array.element().parts();
    long offset = (long) parts * array.element().partBytes();
    long step = 0;
    homes.loadAddress(array);
    for (int axis = 0; axis < array.rank(); axis++) {
      if (axis != array.unitAxis()) {
        homes.load(indices.get(axis));
        homes.load(array.stride(axis));
        code.lmul();
        addTimes(bytes);
      }
    }
    if (array.unitAxis() >= 0) {
      Affine index = new Affine(indices.get(array.unitAxis()), definitions);
      offset += index.constant() * bytes;
      for (Affine.Term term : index.terms()) {
        long factor = term.factor() * bytes;
        if (nest != null && nest.isColumn(term.value()) && factor > 0 && factor < MAX_STEP - step) {
          nest.loadFirstColumn();
          step += factor;
        } else {
          homes.load(term.value());
        }
        addTimes(factor);
      }
    }
    if (offset < 0 || offset > MAX_OFFSET) {
      add(offset);
      offset = 0;
    }
    code.loadConstant(MASK).land();
    if (nest != null && step != 0) {
      nest.loadColumnsDone();
      addTimes(step);
    }
    add(offset);
  }

  private void addTimes(long factor) {
    homes.load(Constant.of(factor));
    code.lmul().ladd();
  }

  private void add(long bytes) {
    if (bytes != 0) {
      homes.load(Constant.of(bytes));
      code.ladd();
    }
  }
}
