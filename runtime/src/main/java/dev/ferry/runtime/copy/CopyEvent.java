package dev.ferry.runtime.copy;

import dev.ferry.NdArray;
import dev.ferry.Profile.Activity;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.StackTrace;

/** A copy, for Java Flight Recorder. */
@Name("dev.ferry.Copy")
@Label("Copy")
@Description("A call of Stream.copy. Its duration is the caller's time, not the device's")
@Category("Ferry")
@StackTrace(false)
final class CopyEvent extends Event {
  @Label("Stream")
  String stream = "";

  @Label("Direction")
  String direction = "";

  @Label("Source")
  String source = "";

  @Label("Target")
  String target = "";

  @Label("Size")
  @DataAmount
  long bytes;

  void commit(String streamName, Activity activity, NdArray<?> from, NdArray<?> to) {
    stream = streamName;
    direction = activity.name();
    source = from.name();
    target = to.name();
    bytes = from.byteSize();
    commit();
  }
}
