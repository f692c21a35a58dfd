package dev.ferry;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;

/**
 * A record of a device's operations. Reading it waits for the work recorded so far, and still works
 * after the profile or the device is closed.
 *
 * <p>Its memory is bounded: the trace keeps the latest 100,000 operations, and names beyond the
 * first 1,000 entries are summed as "(other)".
 */
public interface Profile extends AutoCloseable {
  /**
   * Returns the totals for each activity and name, the longest time first. It first waits for the
   * operations that have been recorded.
   */
  List<Entry> entries();

  /** Returns {@link #entries()} as a table of plain text. It waits as that method does. */
  String table();

  /**
   * Writes a Chrome trace, which Perfetto opens, with one lane for each stream. It first waits for
   * the operations that have been recorded.
   */
  void writeTrace(Path file) throws IOException;

  /** Stops recording, without waiting. */
  @Override
  void close();

  /** What an operation did. */
  enum Activity {
    /** A copy from pinned or plain host memory to a device. */
    UPLOAD,
    /** A copy from a device to pinned or plain host memory. */
    DOWNLOAD,
    /** A copy between device arrays. */
    DEVICE_COPY,
    /** A copy between host arrays. */
    HOST_COPY,
    /** A fill. */
    FILL,
    /** A kernel launch. */
    KERNEL,
    /** A native action. */
    INTEROP
  }

  /** The totals of the operations with one activity and name. No method waits. */
  interface Entry {
    /** Returns what the operations did. */
    Activity activity();

    /** Returns the kernel's name, or the array's; a copy prefers its device array's. */
    String name();

    /** Returns the number of operations. */
    long count();

    /** Returns the bytes copied or filled, or the sizes of the array arguments. */
    long bytes();

    /** Returns how long they ran, without the wait for earlier work. */
    Duration time();

    /** Returns bytes over time, in 10<sup>9</sup> bytes a second; 0 if no time was measured. */
    double gigabytesPerSecond();
  }
}
