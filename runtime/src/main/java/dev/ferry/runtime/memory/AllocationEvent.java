package dev.ferry.runtime.memory;

import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** An allocation, for Java Flight Recorder. */
@Name("dev.ferry.Allocation")
@Label("Allocation")
@Description("A device or pinned array was allocated")
@Category("Ferry")
final class AllocationEvent extends Event {
  @Label("Device")
  String device = "";

  @Label("Pinned")
  boolean pinned;

  @Label("Size")
  @DataAmount
  long bytes;
}
