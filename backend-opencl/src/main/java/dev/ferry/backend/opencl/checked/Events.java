package dev.ferry.backend.opencl.checked;

import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.ferry.DeviceException;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.backend.opencl.raw.Downcalls;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import org.jocl.CL;

/** The calls on events, for any thread, but for one at a time if they ask for a state. */
public final class Events {
  private final Turns turns;
  private final MemorySegment answer = Arena.ofAuto().allocate(JAVA_INT);

  public Events(Turns turns) {
    this.turns = turns;
  }

  /**
   * Returns whether the event's command has finished. What it wrote need not be visible to the host
   * before {@link #await}.
   *
   * @throws DeviceException if the command failed
   */
  public boolean isComplete(long event) {
    int state = query(event, CL.CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (state < 0) {
      Status.check(command(event), state);
    }
    return state == CL.CL_COMPLETE;
  }

  /**
   * Waits until the event's command has finished.
   *
   * @throws DeviceException if it failed, or the driver cannot wait
   */
  public void await(long event) {
    Status.check("clWaitForEvents", waitFor(event));
  }

  /**
   * Waits for a command that makes the driver allocate.
   *
   * @throws DeviceOutOfMemoryException if it failed for lack of room
   */
  public void awaitRoom(long event) {
    int status = waitFor(event);
    int state = query(event, CL.CL_EVENT_COMMAND_EXECUTION_STATUS);
    if (state < 0) {
      Status.checkRoom(command(event), state);
    }
    Status.check("clWaitForEvents", status);
  }

  /** Returns the device's clock at the end of a complete command of a profiling queue. */
  public long endNanos(long event) {
    try (Arena arena = Arena.ofConfined();
        var _ = turns.take()) {
      MemorySegment nanos = arena.allocate(JAVA_LONG);
      Status.check(
          "clGetEventProfilingInfo",
          Downcalls.clGetEventProfilingInfo(
              event, CL.CL_PROFILING_COMMAND_END, Long.BYTES, nanos.address(), 0));
      return nanos.get(JAVA_LONG, 0);
    }
  }

  public void retain(long event) {
    try (var _ = turns.take()) {
      Status.check("clRetainEvent", Downcalls.clRetainEvent(event));
    }
  }

  public void release(long event) {
    try (var _ = turns.take()) {
      Status.check("clReleaseEvent", Downcalls.clReleaseEvent(event));
    }
  }

  private int waitFor(long event) {
    try (Arena arena = Arena.ofConfined();
        var _ = turns.take()) {
      return Downcalls.clWaitForEvents(1, arena.allocateFrom(JAVA_LONG, event).address());
    }
  }

  private String command(long event) {
    return "A queued " + CL.stringFor_cl_command_type(query(event, CL.CL_EVENT_COMMAND_TYPE));
  }

  private int query(long event, int name) {
    try (var _ = turns.take()) {
      Status.check(
          "clGetEventInfo",
          Downcalls.clGetEventInfo(event, name, Integer.BYTES, answer.address(), 0));
      return answer.get(JAVA_INT, 0);
    }
  }
}
