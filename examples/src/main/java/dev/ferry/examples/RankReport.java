package dev.ferry.examples;

import static dev.ferry.DataType.INT32;

import dev.ferry.BackendUnavailableException;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Placement;

/** Says which device this process was given. Start several with mpirun or srun. */
public final class RankReport {
  private RankReport() {}

  /** Prints one line, whose rank has been through the device's memory. */
  public static void main(String[] args) {
    try (Device device = Ferry.open();
        DeviceArray<Integer> cell = device.allocate(INT32, 1)) {
      Placement placement = device.placement();
      int[] rank = {-1};
      device.defaultStream().fill(cell, placement.localRank());
      device.defaultStream().copy(cell, HostArray.of(rank));
      String line =
          "rank %s on %s, shared by %s%s%n"
              .formatted(
                  rank[0],
                  device.info().selector(),
                  placement.subscription(),
                  placement.visibleDevices().map(variable -> ", with " + variable).orElse(""));
      // One write, because the launcher merges the output of all ranks.
      System.out.print(line);
    } catch (BackendUnavailableException | IllegalArgumentException e) {
      System.err.println(e.getMessage());
      System.exit(1);
    }
  }
}
