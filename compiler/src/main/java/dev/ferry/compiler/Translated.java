package dev.ferry.compiler;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.ObjectArrays;
import dev.ferry.compiler.fold.FoldInputs;
import dev.ferry.compiler.front.Captures;
import dev.ferry.compiler.front.FrontEnd;
import dev.ferry.compiler.front.ValueShape;
import dev.ferry.compiler.ir.Accesses;
import dev.ferry.compiler.ir.ArraySlot;
import dev.ferry.compiler.ir.Function;
import dev.ferry.compiler.pass.Bounds;
import dev.ferry.compiler.pass.Passes;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** One translation of a kernel, with the proofs of its latest launches and the code for each. */
final class Translated {
  /** A loop seldom launches one kernel with more sizes than this. */
  private static final int RECENT_PROOFS = 16;

  /** Each variant is compiled by a driver, so beyond this many a launch keeps every check. */
  private static final int MAX_VARIANTS = 6;

  @SuppressWarnings("ArrayRecordComponent")
  private record Proof(long[] words, Variant variant) {}

  private final Class<?> face;
  private final String name;
  private final Function item;
  private final @Nullable Function combiner;
  private final @Nullable ValueShape shape;
  private final Captures captures;
  private final List<ArraySlot> slots;
  private final boolean[] read;
  private final boolean[] written;
  private final FoldInputs foldInputs;
  private final Bounds bounds;
  private final Map<BitSet, Variant> variants = new HashMap<>();
  private volatile Proof[] proofs = {};

  Translated(Class<?> face, FrontEnd.Result result) {
    this.face = face;
    name = result.name();
    item = result.item();
    shape = result.shape();
    captures = result.captures();
    combiner =
        result.combiner() instanceof Function it ? Passes.withoutChecks(it, new BitSet()) : null;
    Accesses accesses = Accesses.of(item);
    if (combiner != null) {
      accesses.read().addAll(Accesses.of(combiner).read());
    }
    slots = accesses.all();
    read = new boolean[captures.arrayCount()];
    written = new boolean[read.length];
    for (ArraySlot slot : slots) {
      read[slot.index()] = accesses.read().contains(slot);
      written[slot.index()] = accesses.written().contains(slot);
    }
    foldInputs = new FoldInputs(captures.wordCount(), captures.arrayCount());
    bounds = new Bounds(item);
  }

  /** Returns what the lambdas captured, or null if this is not their translation. */
  @Nullable Object @Nullable [] read(Class<?> asked, Object lambda, @Nullable Object joins) {
    return asked == face && (joins == null) == (combiner == null)
        ? captures.read(lambda, joins)
        : null;
  }

  String name() {
    return name;
  }

  Captures captures() {
    return captures;
  }

  List<ArraySlot> slots() {
    return slots;
  }

  boolean reads(int slot) {
    return read[slot];
  }

  boolean writes(int slot) {
    return written[slot];
  }

  FoldInputs foldInputs() {
    return foldInputs;
  }

  ValueShape shape() {
    return requireNonNull(shape);
  }

  boolean mayReturn() {
    return item.mayReturn();
  }

  Variant variantFor(long[] words, @Nullable Object[] captured) {
    Proof[] recent = proofs;
    for (Proof proof : recent) {
      if (bounds.areAlike(words, proof.words())) {
        return proof.variant();
      }
    }
    BitSet proven = bounds.prove(words);
    if (bounds.findCertainFailure(words, proven) instanceof Bounds.Failure failure) {
      throw atTheCall(failure.fault().exception(failure.values(), captured));
    }
    Proof[] more = new Proof[Math.min(recent.length + 1, RECENT_PROOFS)];
    more[0] = new Proof(words.clone(), variant(proven));
    System.arraycopy(recent, 0, more, 1, more.length - 1);
    proofs = more;
    return more[0].variant();
  }

  private synchronized Variant variant(BitSet proven) {
    BitSet removed =
        variants.containsKey(proven) || variants.size() < MAX_VARIANTS ? proven : new BitSet();
    Variant variant = variants.get(removed);
    if (variant == null) {
      variant = new Variant(name, Passes.withoutChecks(item, removed), combiner, foldInputs, read);
      variants.put(removed, variant);
    }
    return variant;
  }

  /** Puts the caller's stack below the kernel's. */
  private static RuntimeException atTheCall(Throwable exception) {
    StackTraceElement[] caller = new Throwable().getStackTrace();
    exception.setStackTrace(
        ObjectArrays.concat(exception.getStackTrace(), caller, StackTraceElement.class));
    return (RuntimeException) exception;
  }
}
