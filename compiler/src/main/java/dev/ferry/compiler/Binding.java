package dev.ferry.compiler;

import dev.ferry.DeviceArray;
import dev.ferry.compiler.fold.FoldInputs;
import dev.ferry.compiler.front.FrontEnd;
import dev.ferry.compiler.front.ValueShape;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Fault;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/** The lambdas of one call: their code, and what they have captured at this moment. */
public final class Binding {
  /** How many translations of one lambda are kept, for different captured types and ranks. */
  private static final int MAX_TRANSLATIONS = 64;

  /** A lambda's class holds its translations, so they go when it does. */
  private static final ClassValue<List<Translated>> TRANSLATIONS =
      new ClassValue<>() {
        @Override
        protected List<Translated> computeValue(Class<?> type) {
          return new CopyOnWriteArrayList<>();
        }
      };

  private final Translated translated;
  private final @Nullable Object[] captured;
  private final long[] words;

  private Binding(Translated translated, @Nullable Object[] captured) {
    this.translated = translated;
    this.captured = captured;
    words = translated.captures().words(captured);
  }

  /**
   * Reads a lambda that implements {@code face}, which is a body or a term, and its combiner. It
   * translates them unless it has already.
   *
   * @throws IllegalArgumentException if they are outside the subset (LAMBDA-3)
   */
  public static Binding of(Class<?> face, Object lambda, @Nullable Object combiner) {
    List<Translated> known = TRANSLATIONS.get(lambda.getClass());
    for (Translated translated : known) {
      @Nullable Object[] captured = translated.read(face, lambda, combiner);
      if (captured != null) {
        return new Binding(translated, captured);
      }
    }
    FrontEnd.Result result = FrontEnd.translate(face, lambda, combiner);
    Translated translated = new Translated(face, result);
    known.addFirst(translated);
    if (known.size() > MAX_TRANSLATIONS) {
      known.removeLast();
    }
    return new Binding(translated, result.captured());
  }

  /** Returns where the kernel starts, such as {@code Solver.java:12}. */
  public String name() {
    return translated.name();
  }

  /** Returns the slots of the arrays that the lambdas read or write, in order. */
  public List<ArraySlot> slots() {
    return translated.slots();
  }

  /** Returns whether they read the array in the slot with this index. */
  public boolean reads(int slot) {
    return translated.reads(slot);
  }

  /** Returns whether they write it. */
  public boolean writes(int slot) {
    return translated.writes(slot);
  }

  /** Returns the array for a slot. */
  public DeviceArray<?> array(ArraySlot slot) {
    return translated.captures().array(captured, slot.index());
  }

  /** Returns where a fold puts the words and the arrays that it adds. */
  public FoldInputs foldInputs() {
    return translated.foldInputs();
  }

  /** Returns what a term gives. */
  public ValueShape shape() {
    return translated.shape();
  }

  /** Returns whether every value of a term is of this class. Some terms never give one. */
  public boolean givesOnly(Class<?> type) {
    return shape().javaType() == type || !translated.mayReturn();
  }

  /** Returns the inputs. The extents are among them once {@link #prove} has been called. */
  public long[] words() {
    return words;
  }

  /**
   * Returns the code for a launch with these extents, none of them 0, with only the checks that it
   * needs. Those beyond the lambda's rank are 1.
   *
   * @throws IndexOutOfBoundsException if an index is wrong for certain (LAMBDA-4)
   */
  public Variant prove(long first, long second, long third) {
    words[0] = first;
    words[1] = second;
    words[2] = third;
    return translated.variantFor(words, captured);
  }

  /** Returns the exception for a fault that an item met. */
  public Throwable exception(Fault fault, long[] values) {
    return fault.exception(values, captured);
  }
}
