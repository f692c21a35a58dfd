package dev.ferry.runtime.order;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import org.jspecify.annotations.Nullable;

/** A wait, for Java Flight Recorder. */
@Name("dev.ferry.Wait")
@Label("Wait")
@Description("A thread waited for the work on a stream")
@Category("Ferry")
final class WaitEvent extends Event {
  @Label("Stream")
  String stream = "";

  static @Nullable WaitEvent start() {
    if (!FlightRecorder.isInitialized()) {
      return null;
    }
    WaitEvent event = new WaitEvent();
    event.begin();
    return event;
  }

  static void finish(@Nullable WaitEvent event, String stream) {
    if (event != null) {
      event.stream = stream;
      event.commit();
    }
  }
}
