package dev.ferry.runtime.order;

import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * Separate ranges, each with the latest operation that touched it. They form a treap in which each
 * node sums up its subtree, so that asking about a wide range costs no more than a narrow one.
 */
final class RangeIndex {
  private static final class Span {
    final int priority = ThreadLocalRandom.current().nextInt();
    final long from;
    final long operation;
    long to;
    @Nullable Span left;
    @Nullable Span right;

    // These four are of the subtree.
    long low;
    long high;
    long latest;
    int size;

    Span(long from, long to, long operation) {
      this.from = from;
      this.to = to;
      this.operation = operation;
    }

    Span with(@Nullable Span left, @Nullable Span right) {
      this.left = left;
      this.right = right;
      low = left == null ? from : left.low;
      high = right == null ? to : right.high;
      latest = Math.max(operation, left == null ? 0 : left.latest);
      latest = Math.max(latest, right == null ? 0 : right.latest);
      size = 1 + (left == null ? 0 : left.size) + (right == null ? 0 : right.size);
      return this;
    }
  }

  /** The two sides of a point. {@code rest} is the upper part of a span that lay across it. */
  private record Halves(@Nullable Span lower, @Nullable Span rest, @Nullable Span upper) {}

  private @Nullable Span root;
  private int sweepSize = 64;

  /** Notes an operation that is no earlier than any other here. */
  void put(long from, long to, long operation) {
    Halves atFrom = split(root, from);
    Halves atTo = split(join(atFrom.rest(), atFrom.upper()), to);
    Span added = new Span(from, to, operation).with(null, null);
    root = join(join(atFrom.lower(), added), join(atTo.rest(), atTo.upper()));
  }

  /** Returns the latest operation after {@code completed} that touched the range, or 0. */
  long latest(long from, long to, long completed) {
    long latest = latestIn(root, from, to);
    return latest > completed ? latest : 0;
  }

  /** Sweeps out finished ranges each time the index has doubled. */
  void dropFinished(long completed) {
    if (root != null && root.size >= sweepSize) {
      root = unfinished(root, completed);
      sweepSize = Math.max(64, root == null ? 0 : 2 * root.size);
    }
  }

  private static long latestIn(@Nullable Span tree, long from, long to) {
    if (tree == null || tree.high <= from || to <= tree.low) {
      return 0;
    } else if (from <= tree.low && tree.high <= to) {
      return tree.latest;
    }
    long own = from < tree.to && tree.from < to ? tree.operation : 0;
    return Math.max(own, Math.max(latestIn(tree.left, from, to), latestIn(tree.right, from, to)));
  }

  private static @Nullable Span unfinished(@Nullable Span tree, long completed) {
    if (tree == null || tree.latest <= completed) {
      return null;
    }
    Span left = unfinished(tree.left, completed);
    Span right = unfinished(tree.right, completed);
    return tree.operation > completed ? tree.with(left, right) : join(left, right);
  }

  private static Halves split(@Nullable Span tree, long at) {
    if (tree == null) {
      return new Halves(null, null, null);
    } else if (tree.to <= at) {
      Halves right = split(tree.right, at);
      return new Halves(tree.with(tree.left, right.lower()), right.rest(), right.upper());
    } else if (at <= tree.from) {
      Halves left = split(tree.left, at);
      return new Halves(left.lower(), left.rest(), tree.with(left.upper(), tree.right));
    }
    Span rest = new Span(at, tree.to, tree.operation).with(null, null);
    Span upper = tree.right;
    tree.to = at;
    return new Halves(tree.with(tree.left, null), rest, upper);
  }

  private static @Nullable Span join(@Nullable Span lower, @Nullable Span upper) {
    if (lower == null || upper == null) {
      return lower == null ? upper : lower;
    }
    return lower.priority > upper.priority
        ? lower.with(lower.left, join(lower.right, upper))
        : upper.with(join(lower, upper.left), upper.right);
  }
}
