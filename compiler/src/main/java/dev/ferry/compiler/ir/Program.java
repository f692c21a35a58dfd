package dev.ferry.compiler.ir;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a printer is given: a function to run once for each item of a launch of rank 1 to 3. Items
 * are numbered in row-major order, and may run in any order.
 *
 * <p>The entry takes the item's coordinates as LONGs, and returns nothing. It alone touches arrays
 * and inputs, or starts items. Each function that it calls has one result at most.
 */
public final class Program {
  /** The most arrays that a kernel may touch. The compiler may add three of its own. */
  public static final int MAX_ARRAYS = 24;

  /** The most numbers that a kernel may capture. */
  public static final int MAX_SCALARS = 256;

  /** The highest {@link Function#size()} of a kernel, or of a function that it calls. */
  public static final int MAX_FUNCTION_SIZE = 5_000;

  /** The highest size of a kernel and its functions together. */
  public static final int MAX_SIZE = 30_000;

  /** The most bytes in the local arrays of a kernel and its functions together. */
  public static final int MAX_LOCAL_BYTES = 16 << 10;

  private final Function entry;
  private final List<Function> functions;
  private final Accesses accesses;
  private final List<Fault> faults;
  private final int fastAxis;
  private final @Nullable ArraySlot terms;

  /** A program whose neighbouring items along {@code fastAxis} touch neighbouring elements. */
  public Program(Function entry, int fastAxis) {
    this(entry, fastAxis, null);
  }

  private Program(Function entry, int fastAxis, @Nullable ArraySlot terms) {
    this.terms = terms;
    this.entry = entry;
    this.fastAxis = fastAxis;
    functions = entry.callees();
    accesses = Accesses.of(entry);
    faults = entry.faults();
  }

  /**
   * Returns a program that only the JVM runs. Each item stores a LONG or a DOUBLE in {@code terms},
   * an array of rank 2, at its last two coordinates. The launch keeps none of them, but adds their
   * exact sum to the words that it is given for that slot.
   */
  public static Program summing(Function entry, ArraySlot terms) {
    return new Program(entry, entry.parameters().size() - 1, terms);
  }

  /** Returns the array that is summed, if there is one. */
  public @Nullable ArraySlot terms() {
    return terms;
  }

  /** Returns the label in messages and profiles, such as {@code Solver.java:12}. */
  public String name() {
    return entry.name();
  }

  /** Returns the code of one item. */
  public Function entry() {
    return entry;
  }

  /** Returns the number of axes of a launch. */
  public int rank() {
    return entry.parameters().size();
  }

  /** Returns the axis of the launch along which items should run side by side. */
  public int fastAxis() {
    return fastAxis;
  }

  /** Returns the other functions, each after those that it calls. */
  public List<Function> functions() {
    return functions;
  }

  /** Returns the arrays that it reads and writes. A launch may supply others besides. */
  public Accesses accesses() {
    return accesses;
  }

  /** Returns every way in which an item can fail. Printed code knows a fault by its index here. */
  public List<Fault> faults() {
    return faults;
  }

  @Override
  public String toString() {
    StringBuilder text = new StringBuilder();
    for (ArraySlot array : accesses.all()) {
      text.append(
          "%s: %s, rank %s, unit stride on axis %s, extents and strides from in%s\n"
              .formatted(
                  array, array.element(), array.rank(), array.unitAxis(), array.firstWord()));
    }
    text.append(entry);
    functions.forEach(text::append);
    return text.toString();
  }
}
