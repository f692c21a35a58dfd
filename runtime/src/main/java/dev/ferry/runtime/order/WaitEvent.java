package dev.ferry.runtime.order;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.Label;
import jdk.jfr.Name;

/** A wait, for Java Flight Recorder. */
@Name("dev.ferry.Wait")
@Label("Wait")
@Description("A thread waited for the work on a stream")
@Category("Ferry")
final class WaitEvent extends Event {
  @Label("Stream")
  String stream = "";

  /** The first call of any method here starts the recorder's machinery, which is slow. */
  static WaitEvent start() {
    WaitEvent event = new WaitEvent();
    event.begin();
    return event;
  }

  void finish(String streamName) {
    stream = streamName;
    commit();
  }
}
