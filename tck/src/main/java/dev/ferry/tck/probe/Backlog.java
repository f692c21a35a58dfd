package dev.ferry.tck.probe;

import static java.util.Objects.requireNonNull;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps chosen queues' commands from the real driver, which is how the kit gets slow work without a
 * clock. A queue that waits for a marker in the backlog joins it. The awaited queue is stalled when
 * its commands go out, so that the real wait matters too.
 */
final class Backlog {
  /** Ferry polls in passing too; only one that keeps asking is waiting. */
  private static final int POLLS_OF_A_WAIT = 32;

  private record Command(@Nullable ProbeMarker after, Runnable work) {}

  private final Set<String> delayed = new HashSet<>();
  private final Map<ProbeQueue, Deque<Command>> kept = new LinkedHashMap<>();
  private @Nullable Thread gatekeeper;
  private boolean gatekeeperWaited;

  /** Until a test asks for a delay no lock is taken, which could hide a driver's races. */
  private volatile boolean isInUse;

  synchronized void delay(String queueName) {
    isInUse = true;
    delayed.add(queueName);
  }

  synchronized void hold(String queueName) {
    delay(queueName);
    gatekeeper = Thread.currentThread();
  }

  /** Ends all delays, and returns whether the holder had to wait for work that it held. */
  synchronized boolean release() {
    boolean waited = gatekeeperWaited;
    gatekeeperWaited = false;
    gatekeeper = null;
    delayed.clear();
    kept.values().stream()
        .flatMap(Deque::stream)
        .map(Command::after)
        .filter(marker -> marker != null && !marker.isIssued())
        .map(ProbeMarker::queue)
        .distinct()
        .forEach(queue -> issue(queue, queue::stall));
    issueWhatIsFree();
    notifyAll();
    return waited;
  }

  void exclusively(Runnable work) {
    if (!isInUse) {
      work.run();
      return;
    }
    synchronized (this) {
      work.run();
    }
  }

  void submit(ProbeQueue queue, @Nullable ProbeMarker after, Runnable work) {
    exclusively(
        () -> {
          if (keeps(queue) || (after != null && !after.isIssued())) {
            kept.computeIfAbsent(queue, _ -> new ArrayDeque<>()).add(new Command(after, work));
          } else {
            work.run();
          }
        });
  }

  /** Makes a call whose answer is needed now, or asks {@code ifKept} if the queue is kept back. */
  <R> R attempt(ProbeQueue queue, Supplier<R> call, Supplier<R> ifKept) {
    if (!isInUse) {
      return call.get();
    }
    synchronized (this) {
      return keeps(queue) ? ifKept.get() : call.get();
    }
  }

  synchronized void poll(ProbeMarker marker, int polls) {
    if (polls >= POLLS_OF_A_WAIT && gatekeeper == null) {
      demand(marker);
    }
  }

  /** Gives the real driver the least that {@code marker} needs, once no other thread holds it. */
  synchronized void demand(ProbeMarker marker) {
    boolean interrupted = false;
    while (!marker.isIssued() && gatekeeper != null && gatekeeper != Thread.currentThread()) {
      try {
        wait();
      } catch (InterruptedException e) {
        interrupted = true;
      }
    }
    gatekeeperWaited |= gatekeeper != null && !marker.isIssued();
    issueUpTo(marker);
    issueWhatIsFree();
    notifyAll();
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Gives the real driver all of one queue's commands, and returns whether there were any. */
  synchronized boolean flush(ProbeQueue queue) {
    boolean any = kept.containsKey(queue);
    while (kept.containsKey(queue)) {
      issueNext(queue);
    }
    return any;
  }

  private boolean keeps(ProbeQueue queue) {
    return isInUse && (delayed.contains(queue.name()) || kept.containsKey(queue));
  }

  private void issueUpTo(ProbeMarker marker) {
    while (!marker.isIssued()) {
      issueNext(marker.queue());
    }
  }

  private void issueNext(ProbeQueue queue) {
    Deque<Command> commands = requireNonNull(kept.get(queue));
    Command command = commands.remove();
    if (commands.isEmpty()) {
      kept.remove(queue);
    }
    ProbeMarker after = command.after();
    if (after != null && !after.isIssued()) {
      issue(after.queue(), after.queue()::stall);
      issueUpTo(after);
    }
    issue(queue, command.work());
  }

  private static void issue(ProbeQueue queue, Runnable work) {
    try {
      work.run();
    } catch (RuntimeException e) {
      queue.failWith(e);
    }
  }

  private void issueWhatIsFree() {
    for (Optional<ProbeQueue> free = nextFree(); free.isPresent(); free = nextFree()) {
      issueNext(free.get());
    }
  }

  private Optional<ProbeQueue> nextFree() {
    return kept.entrySet().stream()
        .filter(entry -> !delayed.contains(entry.getKey().name()))
        .filter(
            entry -> {
              ProbeMarker after = entry.getValue().element().after();
              return after == null || after.isIssued();
            })
        .map(Map.Entry::getKey)
        .findFirst();
  }
}
