package dev.ferry.tck.fork;

import static dev.ferry.tck.rig.Rig.MIB;

import dev.ferry.BackendUnavailableException;
import dev.ferry.DeviceException;
import dev.ferry.DeviceInfo;
import dev.ferry.DeviceOptions;
import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.Priority;
import dev.ferry.spi.Backend;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Marker;
import dev.ferry.spi.Memory;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

/** Backends for {@link Applicant}, whose devices can be opened and closed, and no more. */
public abstract class MadeUp implements Backend {
  private final String name;
  private final List<DeviceInfo.Kind> kinds;

  MadeUp(String name, List<DeviceInfo.Kind> kinds) {
    this.name = name;
    this.kinds = kinds;
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<DeviceInfo> devices() {
    return IntStream.range(0, kinds.size())
        .mapToObj(
            k -> DeviceInfo.builder(name, k, "made up").kind(kinds.get(k)).totalBytes(MIB).build())
        .toList();
  }

  @Override
  public Optional<String> visibleDevicesVariable(int index) {
    return Optional.of("MADE_UP_VISIBLE_DEVICES");
  }

  @Override
  public Driver open(int index, DeviceOptions options) {
    return new Idle();
  }

  /** Four GPUs. */
  public static final class Cuda extends MadeUp {
    /** For the service loader. */
    public Cuda() {
      super("cuda", Collections.nCopies(4, DeviceInfo.Kind.GPU));
    }
  }

  /** A GPU that is not the first device, under a name that sorts before "cuda". */
  public static final class Acme extends MadeUp {
    /** For the service loader. */
    public Acme() {
      super("acme", List.of(DeviceInfo.Kind.CPU, DeviceInfo.Kind.GPU));
    }
  }

  /** The last resort. */
  public static final class Cpu extends MadeUp {
    /** For the service loader. */
    public Cpu() {
      super("cpu", List.of(DeviceInfo.Kind.CPU));
    }
  }

  /** A backend whose driver is not installed. */
  public static final class Driverless extends MadeUp {
    /** For the service loader. */
    public Driverless() {
      super("cuda", List.of());
    }

    @Override
    public List<DeviceInfo> devices() {
      throw new BackendUnavailableException("there is no driver. Install one.");
    }
  }

  /** A backend whose native library does not link. */
  public static final class Unlinked extends MadeUp {
    /** For the service loader. */
    public Unlinked() {
      super("unlinked", List.of());
    }

    @Override
    public List<DeviceInfo> devices() {
      throw new UnsatisfiedLinkError("no library\nin any\nof these folders");
    }
  }

  /** A backend that cannot be made. */
  public static final class Unmade extends MadeUp {
    /** For the service loader. */
    public Unmade() {
      super("unmade", List.of());
      throw new IllegalStateException("The constructor failed");
    }
  }

  /** A driver with no memory, whose queues therefore never have work. */
  private static final class Idle implements Driver, CommandQueue, Marker {
    @Override
    public Memory allocate(long byteSize) {
      throw new DeviceOutOfMemoryException("A made-up device has no memory");
    }

    @Override
    public Memory allocatePinned(long byteSize) {
      return allocate(byteSize);
    }

    @Override
    public CommandQueue newQueue(String name, Priority priority) {
      return this;
    }

    @Override
    public void copy(
        Memory source, long sourceOffset, Memory target, long targetOffset, long byteSize) {
      throw new DeviceException("A made-up device has no memory");
    }

    @Override
    public Marker record() {
      return this;
    }

    @Override
    public List<Object> nativeHandles() {
      return List.of();
    }

    @Override
    public void waitFor(Marker marker) {}

    @Override
    public boolean isDone() {
      return true;
    }

    @Override
    public void await() {}

    @Override
    public void close() {}
  }
}
