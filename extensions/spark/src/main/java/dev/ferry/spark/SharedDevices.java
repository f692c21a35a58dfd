package dev.ferry.spark;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.spark.TaskContext;
import org.apache.spark.util.TaskCompletionListener;

/**
 * An executor's devices. A sound one stays open between tasks, with its compiled kernels and its
 * pools. A failed one gets no new task, and is closed when the last of its own has ended.
 */
final class SharedDevices {
  private static final class Shared {
    final String selector;
    final Device device;
    int tasks;

    Shared(String selector) {
      this.selector = selector;
      device = Ferry.open(selector);
    }
  }

  private final Map<String, Shared> bySelector = new HashMap<>();

  /** Spares a function that asks at every row the selection and the lock. */
  private final Map<TaskContext, Device> byTask = new ConcurrentHashMap<>();

  Device of(TaskContext task) {
    Device known = byTask.get(task);
    if (known != null && known.failure().isEmpty()) {
      return known;
    }
    Shared shared = acquire(Assignment.deviceFor(task.resourcesJMap()).selector());
    byTask.put(task, shared.device);
    task.addTaskCompletionListener(
        (TaskCompletionListener)
            _ -> {
              byTask.remove(task);
              release(shared);
            });
    return shared.device;
  }

  private synchronized Shared acquire(String selector) {
    Shared shared = bySelector.get(selector);
    if (shared == null || retireIfLost(shared)) {
      shared = new Shared(selector);
      bySelector.put(selector, shared);
    }
    shared.tasks++;
    return shared;
  }

  private synchronized void release(Shared shared) {
    shared.tasks--;
    retireIfLost(shared);
  }

  private boolean retireIfLost(Shared shared) {
    if (works(shared.device)) {
      return false;
    }
    bySelector.remove(shared.selector, shared);
    if (shared.tasks == 0) {
      shared.device.close();
    }
    return true;
  }

  /** Also notices a device that a task has closed, which would otherwise fail every later task. */
  private static boolean works(Device device) {
    try {
      device.allocate(DataType.INT8, 0).close();
      return device.failure().isEmpty();
    } catch (DeviceException | IllegalStateException lost) {
      return false;
    }
  }
}
