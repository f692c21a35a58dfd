package dev.ferry.tck.probe;

import java.util.HashMap;
import java.util.Map;

/** Memory, a kernel or a graph, which knows the commands that may still use it. */
abstract class Resource extends Handle {
  private final Probe probe;
  private final Map<Progress, Long> lastUses = new HashMap<>();

  Resource(Probe probe, Call closing) {
    super(probe.watch, closing);
    this.probe = probe;
  }

  @Override
  final Probe probe() {
    return probe;
  }

  final synchronized void noteUse(Progress queue, long command) {
    if (lastUses.put(queue, command) == null) {
      forgetFinished();
    }
  }

  final void checkUnused() {
    watch.require(forgetFinished(), () -> "it closed " + this + " before the commands that use it");
  }

  private synchronized boolean forgetFinished() {
    lastUses.entrySet().removeIf(use -> use.getKey().hasFinished(use.getValue()));
    return lastUses.isEmpty();
  }
}
