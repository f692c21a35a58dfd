package dev.ferry.runtime;

import static dev.ferry.DataType.INT8;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.HostPinnedArray;
import dev.ferry.Stream;
import java.util.concurrent.Semaphore;

/** Puts a device on a {@link LateBackend} into the states that tests of merging start from. */
final class Merging {
  private Merging() {}

  /**
   * Keeps the thread that starts held copies inside the driver, until the result is released. What
   * is merged then does not depend on how fast the test runs.
   */
  static Semaphore stopTheClock(LateBackend backend, Device device) {
    Semaphore entered = new Semaphore(0);
    Semaphore leave = new Semaphore(0);
    Thread test = Thread.currentThread();
    Stream decoy = device.newStream("decoy");
    HostPinnedArray<Byte> source = device.allocatePinned(INT8, 5);
    DeviceArray<Byte> target = device.allocate(INT8, 5);
    decoy.fill(source, (byte) 1);
    decoy.copy(source, target);
    decoy.synchronize();
    backend.onRecord =
        name -> {
          if (name.equals("decoy") && Thread.currentThread() != test) {
            entered.release();
            leave.acquireUninterruptibly();
          }
        };
    for (int i = 0; i < 5; i++) {
      decoy.copy(source.subBuffer(i, 1), target.subBuffer(i, 1));
    }
    source.close();
    target.close();
    entered.acquireUninterruptibly();
    return leave;
  }

  /** Makes scattered copies until a kernel does them. */
  static void compileTheKernel(LateBackend backend, Device device) {
    try (DeviceArray<Byte> source = device.allocate(INT8, 200);
        DeviceArray<Byte> target = device.allocate(INT8, 200)) {
      while (backend.scatters == 0) {
        for (int i = 0; i < 100; i++) {
          device.defaultStream().copy(source.subBuffer(i, 1), target.subBuffer(2 * i, 1));
        }
        device.defaultStream().synchronize();
        Thread.yield();
      }
    }
  }
}
