package dev.ferry.backend.opencl;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DeviceException;
import dev.ferry.backend.opencl.checked.Context;
import java.util.List;
import java.util.stream.Stream;
import org.jocl.CL;
import org.jocl.Pointer;
import org.jocl.cl_event;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The log, with user events in place of commands so that each outcome can be chosen. */
class CommandLogTest {
  private final Context context = Installed.hardware().newContext();
  private final CommandLog log = new CommandLog(context.turns(), () -> {});

  @AfterEach
  void close() {
    log.close();
    context.release();
  }

  @Test
  void aLaterSuccessDoesNotHideAFailure() {
    end(add(log), CL.CL_COMPLETE);
    OpenClMarker before = new OpenClMarker(log);
    end(add(log), CL.CL_OUT_OF_RESOURCES);
    end(add(log), CL.CL_COMPLETE);
    OpenClMarker after = new OpenClMarker(log);

    String message = assertThrows(DeviceException.class, after::await).getMessage();
    assertTrue(message.endsWith("failed with CL_OUT_OF_RESOURCES (-5)"), message);
    assertThrows(DeviceException.class, after::isDone);
    assertTrue(before.isDone());
  }

  @Test
  void aSuccessThatWaitedForAFailureIsNone() {
    CommandLog other = new CommandLog(context.turns(), () -> {});
    end(add(other), CL.CL_OUT_OF_RESOURCES);
    log.dependOn(new OpenClMarker(other));
    end(add(log), CL.CL_COMPLETE);
    OpenClMarker marker = new OpenClMarker(log);

    assertThrows(DeviceException.class, marker::isDone);
    other.close();
    assertThrows(DeviceException.class, marker::await);
  }

  @Test
  void aLongWaitMissesNoFailureOnEitherQueue() {
    for (int failing = 0; failing < 120; failing += 7) {
      List<CommandLog> logs =
          Stream.generate(() -> new CommandLog(context.turns(), () -> {})).limit(2).toList();
      for (int i = 0; i < 120; i++) {
        logs.get(i % 2).dependOn(new OpenClMarker(logs.get(1 - i % 2)));
        end(add(logs.get(i % 2)), i == failing ? CL.CL_OUT_OF_RESOURCES : CL.CL_COMPLETE);
      }
      assertThrows(DeviceException.class, new OpenClMarker(logs.getLast())::await, "" + failing);
      logs.forEach(CommandLog::close);
    }
  }

  @Test
  void keepsItsOrderWhileItWrapsAndGrows() {
    for (int i = 0; i < 50; i++) {
      end(add(log), CL.CL_COMPLETE);
    }
    assertTrue(log.isDone(50));
    List<cl_event> events = Stream.generate(() -> add(log)).limit(300).toList();
    for (int i = 0; i < events.size(); i++) {
      boolean early = log.isDone(51 + i);
      end(events.get(i), CL.CL_COMPLETE);
      assertFalse(early);
      assertTrue(log.isDone(51 + i));
    }
  }

  @Test
  void followsAChainOfQueuesThatIsDeeperThanTheStack() {
    for (boolean polls : new boolean[] {true, false}) {
      cl_event first = add(log);
      OpenClMarker last = new OpenClMarker(log);
      for (int i = 0; i < 30_000; i++) {
        CommandLog next = new CommandLog(context.turns(), () -> {});
        next.dependOn(last);
        end(add(next), CL.CL_COMPLETE);
        last = new OpenClMarker(next);
      }
      boolean early = last.isDone();
      end(first, CL.CL_COMPLETE);
      assertFalse(early);
      if (!polls) {
        last.await();
      }
      assertTrue(last.isDone());
    }
  }

  @Test
  void aBorrowedEventOutlivesTheLogsOwnReference() {
    for (int borrowers : new int[] {1, 3, 7}) {
      cl_event event = add(log);
      CL.clRetainEvent(event);
      log.release(log.retainEvent(log.end()));
      for (int i = 0; i < borrowers; i++) {
        assertEquals(event.getNativePointer(), log.retainEvent(log.end()));
      }
      end(event, CL.CL_COMPLETE);
      assertTrue(log.isDone(log.end()));
      for (int left = borrowers; left > 0; left--) {
        assertEquals(1 + left, references(event));
        log.release(event.getNativePointer());
      }
      assertEquals(1, references(event));
      CL.clReleaseEvent(event);
    }
  }

  @Test
  void nothingIsToldToWaitForACommandThatHasFailed() {
    cl_event event = add(log);
    boolean early = log.needsWait(1);
    end(event, CL.CL_OUT_OF_RESOURCES);
    assertTrue(early);
    assertThrows(DeviceException.class, () -> log.needsWait(1));
  }

  private static int references(cl_event event) {
    int[] count = {0};
    CL.clGetEventInfo(event, CL.CL_EVENT_REFERENCE_COUNT, Integer.BYTES, Pointer.to(count), null);
    return count[0];
  }

  private cl_event add(CommandLog target) {
    cl_event event = CL.clCreateUserEvent(context.handle(), null);
    target.add(event.getNativePointer());
    return event;
  }

  private static void end(cl_event event, int status) {
    CL.clSetUserEventStatus(event, status);
  }
}
