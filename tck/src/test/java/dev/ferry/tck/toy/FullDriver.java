package dev.ferry.tck.toy;

import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import java.util.List;
import java.util.Optional;

/** A correct driver that builds graphs, which a {@link FullQueue} replays. */
public class FullDriver extends ToyDriver {
  public FullDriver(Toy toy) {
    super(toy);
  }

  @Override
  public Optional<Graph> tryBuildGraph(List<GraphNode> nodes) {
    return Optional.of(new ToyGraph(nodes));
  }

  /** A graph that is no more than its nodes. */
  record ToyGraph(List<GraphNode> nodes) implements Graph {
    @Override
    public void close() {}
  }
}
