package dev.ferry.compiler.ir;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** The order of a graph in which each node comes after all that lead to it, loops apart. */
public final class ReversePostorder {
  private ReversePostorder() {}

  /** Returns the nodes that {@code start} reaches. Of two successors, the first comes first. */
  public static <N> List<N> of(N start, java.util.function.Function<N, List<N>> successors) {
    List<N> finished = new ArrayList<>();
    Set<N> seen = new HashSet<>(Set.of(start));
    Deque<N> path = new ArrayDeque<>(List.of(start));
    Deque<Iterator<N>> unvisited = new ArrayDeque<>();
    unvisited.push(successors.apply(start).reversed().iterator());
    while (!path.isEmpty()) {
      if (!unvisited.element().hasNext()) {
        unvisited.pop();
        finished.add(path.pop());
        continue;
      }
      N next = unvisited.element().next();
      if (seen.add(next)) {
        path.push(next);
        unvisited.push(successors.apply(next).reversed().iterator());
      }
    }
    return List.copyOf(finished.reversed());
  }
}
