package dev.ferry;

import java.util.Optional;

/**
 * How a process that MPI or Slurm launched shares its node's devices ({@link
 * dev.ferry.spec.Rules#SELECT_4 SELECT-4}). No method waits.
 */
public interface Placement {
  /** Returns this process's rank among those on its node, or 0 with no launcher. */
  int localRank();

  /** Returns how many of the node's ranks are placed on this device: at least 1. */
  int subscription();

  /**
   * Returns the vendor's variable, if it is set, as name=value: {@code CUDA_VISIBLE_DEVICES=2,3}.
   */
  Optional<String> visibleDevices();
}
