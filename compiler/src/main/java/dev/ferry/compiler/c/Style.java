package dev.ferry.compiler.c;

import dev.ferry.DeviceInfo;

/** How a body is printed, to suit a driver. It changes no result. */
public enum Style {
  /** Neighbouring work items do neighbouring items, so that a GPU's loads are coalesced. */
  ELEMENTS,

  /** A loop over many items for each work-group, which a CPU's compiler makes into vector code. */
  RUNS,

  /**
   * One work item for each item, for Mesa's Rusticl. On a CPU it ends every loop of a work item
   * once they have made 65,535 rounds in all, and it miscompares a widened {@code int} with a
   * 64-bit constant.
   */
  RUSTICL,

  /**
   * The same for Oclgrind, which cannot run some steps that its own optimiser introduces, and
   * rounds twice from {@code long} to {@code float}.
   */
  OCLGRIND;

  /**
   * Returns a device's style. Intel's driver for CPUs runs work items as vectors, as a GPU does.
   */
  public static Style of(DeviceInfo device) {
    if (device.driver().startsWith("rusticl")) {
      return RUSTICL;
    } else if (device.driver().startsWith("Oclgrind")) {
      return OCLGRIND;
    }
    boolean loops = device.kind() == DeviceInfo.Kind.CPU && !device.driver().startsWith("Intel");
    return loops ? RUNS : ELEMENTS;
  }
}
