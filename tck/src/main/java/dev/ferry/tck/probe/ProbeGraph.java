package dev.ferry.tck.probe;

import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** A graph that a probe gave out, which knows the memory and the kernels of its nodes. */
final class ProbeGraph extends Resource implements Graph {
  private final Graph real;
  private final Set<Resource> used;

  private ProbeGraph(Probe probe, Graph real, Set<Resource> used) {
    super(probe, Call.CLOSE_GRAPH);
    this.real = real;
    this.used = used;
    used.add(this);
  }

  /** Checks the nodes, and offers them to the real driver. */
  static Optional<Graph> tryBuild(Probe probe, List<GraphNode> nodes) {
    Set<Resource> used = new LinkedHashSet<>();
    Requests requests = new Requests(probe.watch, used);
    List<GraphNode> unwrapped = nodes.stream().map(requests::unwrap).toList();
    return probe.real().tryBuildGraph(unwrapped).map(real -> new ProbeGraph(probe, real, used));
  }

  /** Returns the driver's own graph, if all that it uses is open. */
  Graph unwrap() {
    used.forEach(Resource::checkOpen);
    return real;
  }

  /** Returns what a replay uses, the graph included. */
  Resource[] used() {
    return used.toArray(Resource[]::new);
  }

  @Override
  void dispose() {
    checkUnused();
    used.stream().filter(ProbeKernel.class::isInstance).forEach(Resource::checkOpen);
    real.close();
  }

  @Override
  public String toString() {
    return "a graph";
  }
}
