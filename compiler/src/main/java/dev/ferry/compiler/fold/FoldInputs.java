package dev.ferry.compiler.fold;

import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Element;
import dev.ferry.compiler.ir.Input;
import dev.ferry.compiler.ir.Type;

/**
 * The inputs and arrays that a fold adds after those of the user's kernel. A launch of a fold works
 * on a row of <i>cells</i>: the user's items at first, and then what an earlier launch left.
 *
 * @param firstWord the number of words that the kernel has
 * @param firstArray the number of array slots that the kernel has
 */
public record FoldInputs(int firstWord, int firstArray) {
  /** The words that a fold adds. */
  enum Word {
    /** This and the next two are the extents that the user gave. */
    EXTENT_0,
    EXTENT_1,
    EXTENT_2,
    CELLS,
    /** How many cells each item of the launch takes. It is a power of two. */
    RUN,
    /** How many of the user's items a cell stands for. */
    ITEMS_PER_CELL,
    /** Where the cells start in the workspace. */
    SOURCE,
    /** Where the cells of the next level start there. */
    TARGET
  }

  private static final int WORDS = Word.values().length;

  /** Returns the slot of the longs that the launches share. */
  public ArraySlot workspace() {
    return new ArraySlot(firstArray, Element.LONG, 1, 0, firstWord + WORDS, true);
  }

  /** Returns the slot that stands for the workspace in a {@link JvmSummation}. */
  ArraySlot terms(Element element) {
    return new ArraySlot(firstArray, element, 2, 1, firstWord, true);
  }

  /** Returns the slot of the user's array of results, at rank 1 and with any stride. */
  ArraySlot output(Element element) {
    return new ArraySlot(firstArray + 1, element, 1, -1, firstWord + WORDS + 2, true);
  }

  /** Returns the number of words of a fold's launch. */
  int wordCount() {
    return firstWord + WORDS + 4;
  }

  @SuppressWarnings("EnumOrdinal") // The words lie in the order of the constants.
  Input get(Word word) {
    return new Input(Type.LONG, firstWord + word.ordinal());
  }

  Input extent(int axis) {
    return get(Word.values()[axis]);
  }
}
