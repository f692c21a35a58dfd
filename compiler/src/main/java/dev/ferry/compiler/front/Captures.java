package dev.ferry.compiler.front;

import static java.util.Objects.requireNonNull;

import com.google.common.primitives.Ints;
import dev.ferry.DeviceArray;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Input;
import java.lang.ref.WeakReference;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads, at each call, what a compiled kernel takes from outside itself (LAMBDA-2). */
public final class Captures {
  /** A number, and the word that it goes to. */
  record Scalar(int source, int word) {}

  /** A class whose code may be replaced, and the hash of the code that was compiled. */
  record Version(WeakReference<Class<?>> type, int hash) {}

  private final Source[] sources;
  private final Scalar[] scalars;
  private final int[] arraySources;
  private final Version[] versions;
  private final int wordCount;

  Captures(
      List<Source> sources,
      List<Scalar> scalars,
      List<Integer> arraySources,
      List<Version> versions,
      int wordCount) {
    this.sources = sources.toArray(new Source[0]);
    this.scalars = scalars.toArray(new Scalar[0]);
    this.arraySources = Ints.toArray(arraySources);
    this.versions = versions.toArray(new Version[0]);
    this.wordCount = wordCount;
  }

  /** Returns what these lambdas captured, or null if the compiled code does not suit it. */
  public @Nullable Object @Nullable [] read(Object lambda, @Nullable Object combiner) {
    for (Version version : versions) {
      if (!(version.type().get() instanceof Class<?> type)
          || Arrays.hashCode(ClassFiles.bytesOf(type)) != version.hash()) {
        return null;
      }
    }
    @Nullable Object[] captured = new Object[sources.length];
    for (int i = 0; i < captured.length; i++) {
      captured[i] = sources[i].read(captured, lambda, combiner);
      if (!sources[i].admits(captured[i])) {
        return null;
      }
    }
    return captured;
  }

  /** Returns the inputs of a launch, with room for its extents. */
  public long[] words(@Nullable Object[] captured) {
    long[] words = new long[wordCount];
    for (Scalar scalar : scalars) {
      words[scalar.word()] = Boxes.word(requireNonNull(captured[scalar.source()]));
    }
    for (int index = 0; index < arraySources.length; index++) {
      DeviceArray<?> array = array(captured, index);
      ArraySlot slot = requireNonNull(sources[arraySources[index]].slot());
      for (int axis = 0; axis < slot.rank(); axis++) {
        words[slot.firstWord() + axis] = array.extent(axis);
        words[slot.firstWord() + slot.rank() + axis] = array.stride(axis);
      }
    }
    return words;
  }

  /** Returns the array for the slot with this index. */
  public DeviceArray<?> array(@Nullable Object[] captured, int index) {
    return (DeviceArray<?>) requireNonNull(captured[arraySources[index]]);
  }

  /** Returns the number of array slots. The kernel need not touch them all. */
  public int arrayCount() {
    return arraySources.length;
  }

  /** Returns the number of inputs. */
  public int wordCount() {
    return wordCount;
  }

  /** Returns how many of these inputs are captured numbers. */
  int countScalars(Collection<Input> inputs) {
    int count = 0;
    for (Scalar scalar : scalars) {
      for (Input input : inputs) {
        count += input.index() == scalar.word() ? 1 : 0;
      }
    }
    return count;
  }
}
