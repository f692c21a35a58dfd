package dev.ferry.runtime.order;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/** Ranges that may overlap, each with a value: a treap by start, which knows each subtree's end. */
final class IntervalTree<V> {
  /** One range of the tree. */
  static final class Interval<V> {
    final long from;
    final long to;
    final V value;
    private final long serial;
    private final int priority = ThreadLocalRandom.current().nextInt();
    private @Nullable Interval<V> left;
    private @Nullable Interval<V> right;
    private long high;

    private Interval(long from, long to, V value, long serial) {
      this.from = from;
      this.to = to;
      this.value = value;
      this.serial = serial;
    }

    private Interval<V> with(@Nullable Interval<V> left, @Nullable Interval<V> right) {
      this.left = left;
      this.right = right;
      high = Math.max(to, Math.max(left == null ? 0 : left.high, right == null ? 0 : right.high));
      return this;
    }

    private boolean precedes(Interval<V> other) {
      return from != other.from ? from < other.from : serial < other.serial;
    }
  }

  private @Nullable Interval<V> root;
  private long added;

  Interval<V> add(long from, long to, V value) {
    Interval<V> interval = new Interval<>(from, to, value, added++);
    root = insert(root, interval);
    return interval;
  }

  void remove(Interval<V> interval) {
    root = without(root, interval);
  }

  /** Returns the intervals that share a byte with the range. */
  List<Interval<V>> overlapping(long from, long to) {
    List<Interval<V>> found = new ArrayList<>();
    find(root, from, to, found);
    return found;
  }

  private void find(@Nullable Interval<V> tree, long from, long to, List<Interval<V>> found) {
    if (tree != null && from < tree.high) {
      find(tree.left, from, to, found);
      if (tree.from < to) {
        if (from < tree.to) {
          found.add(tree);
        }
        find(tree.right, from, to, found);
      }
    }
  }

  private Interval<V> insert(@Nullable Interval<V> tree, Interval<V> interval) {
    if (tree == null) {
      return interval.with(null, null);
    } else if (interval.precedes(tree)) {
      Interval<V> left = insert(tree.left, interval);
      return left.priority > tree.priority
          ? left.with(left.left, tree.with(left.right, tree.right))
          : tree.with(left, tree.right);
    }
    Interval<V> right = insert(tree.right, interval);
    return right.priority > tree.priority
        ? right.with(tree.with(tree.left, right.left), right.right)
        : tree.with(tree.left, right);
  }

  private @Nullable Interval<V> without(@Nullable Interval<V> tree, Interval<V> interval) {
    if (tree == null) {
      return null;
    } else if (tree == interval) {
      return join(tree.left, tree.right);
    }
    return interval.precedes(tree)
        ? tree.with(without(tree.left, interval), tree.right)
        : tree.with(tree.left, without(tree.right, interval));
  }

  private @Nullable Interval<V> join(@Nullable Interval<V> lower, @Nullable Interval<V> upper) {
    if (lower == null || upper == null) {
      return lower == null ? upper : lower;
    }
    return lower.priority > upper.priority
        ? lower.with(lower.left, join(lower.right, upper))
        : upper.with(join(lower, upper.left), upper.right);
  }
}
