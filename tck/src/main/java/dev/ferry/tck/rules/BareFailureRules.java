package dev.ferry.tck.rules;

import static dev.ferry.Capability.KERNELS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.Uninterruptibles;
import dev.ferry.DeviceException;
import dev.ferry.Kernel;
import dev.ferry.Priority;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.Marker;
import dev.ferry.spi.TimedMarker;
import dev.ferry.tck.bare.Bare;
import dev.ferry.tck.bare.BareQueue;
import dev.ferry.tck.bare.Jumble;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/**
 * How the driver itself reports a failed command. Only Java code can be made to fail safely, so
 * these tests are for a driver that runs on the host, or that simulates kernels by their Java body.
 */
final class BareFailureRules {
  /** How a marker behind a failed command is asked. */
  enum Question {
    AWAIT,
    POLL,
    AWAIT_TIMED,
    AWAIT_A_LATER_ONE
  }

  @Rule("ERROR-2")
  void markersReportAFailedCommand(Rig parent, Question question) {
    requireJavaCode(parent);
    for (Throwable cause :
        List.of(new ArithmeticException("the kit's"), new StackOverflowError("the kit's"))) {
      Rig rig = parent.independent();
      Bare bare = Bare.on(rig);
      Consumer<CommandQueue> failing = command(rig, () -> Throwables.throwIfUnchecked(cause));
      CommandQueue queue = rig.keep(bare.driver().newQueue("failing", Priority.NORMAL));
      CommandQueue other = rig.keep(bare.driver().newQueue("waiting", Priority.NORMAL));
      Marker marker;
      Marker behind;
      try {
        failing.accept(queue);
        Optional<TimedMarker> timed =
            question == Question.AWAIT_TIMED ? queue.tryRecordTimed() : Optional.empty();
        marker = rig.keep(timed.isPresent() ? timed.get() : queue.record());
        other.waitFor(marker);
        behind = rig.keep(other.record());
      } catch (RuntimeException | StackOverflowError reportedAtOnce) {
        continue;
      }
      Runnable ask = question == Question.POLL ? () -> bare.poll(marker) : marker::await;
      assertThrows(DeviceException.class, ask::run, () -> "A marker behind " + cause);
      assertThrows(DeviceException.class, ask::run, () -> "The same marker again, behind " + cause);
      if (question == Question.AWAIT_A_LATER_ONE) {
        assertThrows(
            RuntimeException.class, () -> rig.keep(queue.record()).await(), "A later marker");
      }
      try {
        behind.await();
      } catch (DeviceException passedOn) {
        // Another queue may or may not share the failure, but it must not wait for ever.
      }
    }
    new Jumble(Bare.on(parent)).tour();
  }

  @Rule("ERROR-2")
  void failedDevicesQueueClosesAfterItsRunningCommand(Rig parent) {
    requireJavaCode(parent);
    Rig rig = parent.independent();
    AtomicInteger running = new AtomicInteger();
    Consumer<CommandQueue> lengthy =
        command(
            rig,
            () -> {
              running.incrementAndGet();
              Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(60));
              running.decrementAndGet();
            });
    Consumer<CommandQueue> failing =
        command(
            rig,
            () -> {
              Uninterruptibles.sleepUninterruptibly(Duration.ofMillis(10));
              throw new ArithmeticException("the kit's");
            });
    try (CommandQueue busy = rig.probe().newQueue("busy", Priority.NORMAL);
        CommandQueue other = rig.probe().newQueue("failing", Priority.NORMAL)) {
      lengthy.accept(busy);
      rig.keep(busy.record());
      assertThrows(
          RuntimeException.class,
          () -> {
            failing.accept(other);
            rig.keep(other.record()).await();
          });
    }
    assertEquals(0, running.get(), "Commands that still run after their queue has closed");
  }

  private static void requireJavaCode(Rig rig) {
    AtomicBoolean hasRun = new AtomicBoolean(rig.probe().runsOnHost());
    if (!hasRun.get() && rig.info().supports(KERNELS)) {
      Consumer<CommandQueue> command = command(rig, () -> hasRun.set(true));
      BareQueue queue = Bare.on(rig).queue();
      command.accept(queue.raw());
      queue.finish();
    }
    if (!hasRun.get()) {
      throw Skip.notApplicable("Driver.runsOnHost: the device runs no Java code");
    }
  }

  /**
   * Returns what queues {@code code}: as a task, or as the Java body of a kernel that does nothing.
   */
  private static Consumer<CommandQueue> command(Rig rig, Runnable code) {
    if (rig.probe().runsOnHost()) {
      return queue -> queue.run(code);
    }
    Kernel kernel = Kernel.builder("idle").c("return;").java((_, _, _) -> code.run()).build();
    CompiledKernel compiled = rig.keep(rig.probe().compile(kernel));
    return queue -> queue.launch(compiled, 1, List.of());
  }
}
