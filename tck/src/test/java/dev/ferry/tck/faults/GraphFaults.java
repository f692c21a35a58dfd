package dev.ferry.tck.faults;

import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.Region;
import dev.ferry.tck.toy.FullDriver;
import dev.ferry.tck.toy.FullQueue;
import dev.ferry.tck.toy.Toy;
import dev.ferry.tck.toy.ToyDriver;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;

/** Mistakes in building and replaying graphs. */
final class GraphFaults {
  private GraphFaults() {}

  static List<Fault> all() {
    return List.of(
        fault("a graph's nodes run in any order", building(List::reversed)),
        fault("a graph loses its last node", building(nodes -> nodes.subList(0, nodes.size() - 1))),
        fault("a graph's launches share one set of arguments", building(GraphFaults::sharing)),
        fault("a graph's strided fills cover one run", changing(GraphFaults::withOneRun)),
        fault("a graph runs only once", Toy.FULL.withQueues(GraphFaults::onlyOnce)),
        fault("a graph does not wait for its queue", Toy.FULL.withQueues(GraphFaults::aside)));
  }

  private static Fault fault(String name, Toy toy) {
    return new Fault(name, "REPLAY-1", toy);
  }

  private static Toy building(UnaryOperator<List<GraphNode>> change) {
    return Toy.FULL.withDrivers(
        toy ->
            new FullDriver(toy) {
              @Override
              public Optional<Graph> tryBuildGraph(List<GraphNode> nodes) {
                return super.tryBuildGraph(change.apply(nodes));
              }
            });
  }

  private static Toy changing(UnaryOperator<GraphNode> change) {
    return building(nodes -> nodes.stream().map(change).toList());
  }

  private static List<GraphNode> sharing(List<GraphNode> nodes) {
    return nodes.stream()
        .map(
            node ->
                node instanceof GraphNode.Launch launch
                        && nodes.getLast() instanceof GraphNode.Launch last
                    ? new GraphNode.Launch(launch.kernel(), launch.workItems(), last.arguments())
                    : node)
        .toList();
  }

  private static GraphNode withOneRun(GraphNode node) {
    if (!(node instanceof GraphNode.Fill fill)) {
      return node;
    }
    Region all = fill.target();
    return new GraphNode.Fill(
        new Region(all.memory(), all.byteOffset(), all.runBytes(), new long[0], new long[0]),
        fill.pattern());
  }

  private static FullQueue onlyOnce(ToyDriver driver) {
    Set<Graph> replayed = new HashSet<>();
    return new FullQueue(driver) {
      @Override
      public void replay(Graph graph) {
        if (replayed.add(graph)) {
          super.replay(graph);
        }
      }
    };
  }

  private static FullQueue aside(ToyDriver driver) {
    return new FullQueue(driver) {
      @Override
      public void replay(Graph graph) {
        FullQueue other = new FullQueue(driver);
        other.replay(graph);
        other.record().await();
      }
    };
  }
}
