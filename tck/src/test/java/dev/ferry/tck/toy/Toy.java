package dev.ferry.tck.toy;

import static dev.ferry.tck.rig.Rig.GIB;

import dev.ferry.Capability;
import dev.ferry.DeviceInfo;
import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Size;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * A device for the kit to judge. Each method returns a changed copy.
 *
 * @param totalBytes the size of its memory
 * @param maxAllocationBytes its largest allocation
 * @param capabilities what it says it can do
 * @param drivers makes its drivers
 * @param queues makes their queues
 * @param listing what happens to the list of devices on its way out
 */
public record Toy(
    long totalBytes,
    long maxAllocationBytes,
    Set<Capability> capabilities,
    Function<Toy, ToyDriver> drivers,
    Function<ToyDriver, ToyQueue> queues,
    UnaryOperator<List<DeviceInfo>> listing) {
  /** No optional method, dirty memory, and work done as late as possible. */
  public static final Toy MINIMAL =
      new Toy(8 * GIB, 8 * GIB, Set.of(), ToyDriver::new, ToyQueue::new, UnaryOperator.identity());

  /** The same with every optional method and capability. */
  public static final Toy FULL =
      MINIMAL.with(Capability.values()).withDrivers(FullDriver::new).withQueues(FullQueue::new);

  /** The same as a device that is the host. */
  public static final Toy HOST = FULL.withDrivers(HostDriver::new);

  public Toy withMemory(long total, long largest) {
    return new Toy(total, largest, capabilities, drivers, queues, listing);
  }

  public Toy with(Capability... offered) {
    return new Toy(totalBytes, maxAllocationBytes, Set.of(offered), drivers, queues, listing);
  }

  public Toy withDrivers(Function<Toy, ToyDriver> other) {
    return new Toy(totalBytes, maxAllocationBytes, capabilities, other, queues, listing);
  }

  public Toy withQueues(Function<ToyDriver, ToyQueue> other) {
    return new Toy(totalBytes, maxAllocationBytes, capabilities, drivers, other, listing);
  }

  public Toy withListing(UnaryOperator<List<DeviceInfo>> other) {
    return new Toy(totalBytes, maxAllocationBytes, capabilities, drivers, queues, other);
  }

  /** Makes this the device that "toy" selects, and returns a reduced request for {@code rules}. */
  public Request request(String... rules) {
    ToyBackend.offer(this);
    return new Request("toy", 1, List.of(rules), Size.REDUCED, Duration.ofMinutes(2));
  }
}
