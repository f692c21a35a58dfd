package dev.ferry.runtime.plan;

import com.google.common.math.LongMath;
import dev.ferry.internal.Shape;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Says exactly whether two views of one storage share bytes, however they interleave. */
public final class Overlap {
  /** A distance in bytes that an element's address may hold from 0 to {@code most} times. */
  private record Step(long bytes, long most) {}

  private Overlap() {}

  /** Returns whether two shapes of one element size cover the same bytes, in any order. */
  public static boolean isSameBytes(Shape a, Shape b) {
    return a == b
        || (a.byteOffset() == b.byteOffset() && merged(steps(a)).equals(merged(steps(b))));
  }

  /** Returns whether any byte lies in both. */
  public static boolean sharesAByte(Shape a, Shape b) {
    if (!a.overlaps(b)) {
      return false;
    }
    // Some steps up from the first byte of one, and some down from the last of the other, meet.
    List<Step> steps = new ArrayList<>(steps(a));
    steps.addAll(steps(b));
    return canMake(b.byteEnd() - 1 - a.byteOffset(), merged(steps).reversed());
  }

  private static List<Step> steps(Shape shape) {
    List<Step> steps = new ArrayList<>(List.of(new Step(1, shape.elementBytes() - 1)));
    for (int axis = 0; axis < shape.rank(); axis++) {
      if (shape.extent(axis) > 1) {
        steps.add(new Step(shape.stride(axis) * shape.elementBytes(), shape.extent(axis) - 1));
      }
    }
    return steps;
  }

  /** Sorts steps, shortest first, and joins each to a shorter one that fills its gaps. */
  private static List<Step> merged(List<Step> steps) {
    List<Step> merged = new ArrayList<>();
    for (Step step : steps.stream().sorted(Comparator.comparingLong(Step::bytes)).toList()) {
      Step last = merged.isEmpty() ? null : merged.getLast();
      if (last != null
          && step.bytes % last.bytes == 0
          && step.bytes / last.bytes <= last.most + 1) {
        merged.set(
            merged.size() - 1,
            new Step(last.bytes, last.most + step.bytes / last.bytes * step.most));
      } else {
        merged.add(step);
      }
    }
    return merged;
  }

  /** Returns whether these steps, of which the longest comes first, can add up to a distance. */
  private static boolean canMake(long distance, List<Step> steps) {
    if (steps.isEmpty()) {
      return distance == 0;
    }
    Step longest = steps.getFirst();
    List<Step> rest = steps.subList(1, steps.size());
    long reach = 0;
    for (Step step : rest) {
      reach += step.bytes * step.most;
    }
    // Whatever the longer steps add up to is a multiple of their common divisor.
    long divisor = 0;
    long shorter = reach + longest.bytes * longest.most;
    for (Step step : steps) {
      divisor = LongMath.gcd(divisor, step.bytes);
      shorter -= step.bytes * step.most;
      if (distance % divisor > shorter) {
        return false;
      }
    }
    long fewest = Math.max(0, Math.ceilDiv(distance - reach, longest.bytes));
    for (long count = Math.min(longest.most, distance / longest.bytes); count >= fewest; count--) {
      if (canMake(distance - count * longest.bytes, rest)) {
        return true;
      }
    }
    return false;
  }
}
