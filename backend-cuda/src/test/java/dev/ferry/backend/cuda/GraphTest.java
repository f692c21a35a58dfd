package dev.ferry.backend.cuda;

import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static jcuda.driver.CUresult.CUDA_ERROR_NOT_SUPPORTED;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.DeviceException;
import dev.ferry.Ferry;
import dev.ferry.Priority;
import dev.ferry.Recording;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.Driver;
import dev.ferry.spi.Graph;
import dev.ferry.spi.GraphNode;
import dev.ferry.spi.Memory;
import dev.ferry.spi.Region;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** A recording becomes one graph, and the kit's rules then check what that does. */
@ExtendWith(Installed.class)
class GraphTest {
  private static final int LENGTH = 1 << 16;

  private static Region run(Memory memory, long byteOffset, long byteSize) {
    return new Region(memory, byteOffset, byteSize, new long[0], new long[0]);
  }

  /** The runtime does without a graph in silence, so only this shows that a real driver has one. */
  @Test
  void theDriverTakesEveryKindOfNode() {
    int bytes = 1 << 17;
    try (Driver driver = CudaDriver.open(Installed.gpu());
        Memory device = driver.allocate(bytes);
        Memory pinned = driver.allocatePinned(bytes);
        CommandQueue queue = driver.newQueue("graphs", Priority.NORMAL)) {
      pinned.segment().orElseThrow().fill((byte) 9);
      Region evenBytes = new Region(device, 8, 1, new long[] {2}, new long[] {2});
      List<GraphNode> nodes =
          List.of(
              new GraphNode.Fill(run(device, 0, bytes), new byte[] {-1}),
              new GraphNode.Copy(run(pinned, 0, 1), run(device, 1, 1)),
              new GraphNode.Fill(run(device, 2, 2), new byte[] {2, 3}),
              new GraphNode.Copy(run(device, 1, 3), run(device, 4, 3)),
              new GraphNode.Copy(
                  new Region(device, 1, 1, new long[] {2}, new long[] {4}), evenBytes),
              new GraphNode.Copy(run(device, 0, 12), run(pinned, 16, 12)));
      try (Graph graph = driver.tryBuildGraph(nodes).orElseThrow()) {
        queue.replay(graph);
        try (var end = queue.record()) {
          end.await();
        }
      }
      assertArrayEquals(
          new byte[] {-1, 9, 2, 3, 9, 2, 3, -1, 9, -1, 2, -1},
          pinned.segment().orElseThrow().asSlice(16, 12).toArray(JAVA_BYTE));
    }
  }

  /** Replays fills of every width and a copy twice, and returns whether the result is right. */
  private static boolean replays(Consumer<Device> beforeTheFirst) {
    try (Device device = Ferry.open("cuda:0");
        DeviceArray<Integer> all = device.allocate(INT32, 3, LENGTH);
        Recording recording =
            device.record(
                s -> {
                  s.fill(all.select(0, 0).reinterpret(INT8), (byte) -2);
                  s.fill(all.select(0, 1).reinterpret(INT16), (short) -3);
                  s.fill(all.select(0, 2), -4);
                  s.copy(all.subBuffer(0, 1), all.subBuffer(LENGTH, 1));
                })) {
      device.defaultStream().fill(all, 0);
      beforeTheFirst.accept(device);
      device.defaultStream().replay(recording);
      device.defaultStream().replay(recording);
      int[] expected = new int[3 * LENGTH];
      Arrays.fill(expected, -4);
      Arrays.fill(expected, 0, 2 * LENGTH, 0xfffdfffd);
      Arrays.fill(expected, 0, LENGTH + 1, 0xfefefefe);
      return Arrays.equals(expected, all.toIntArray());
    }
  }

  private static void assertReplaysWith(String knob, long value, long graphLaunches) {
    Installed.needStandIn();
    Installed.set("GRAPH_LAUNCHES", 0);
    assertTrue(replays(_ -> Installed.set(knob, value)), knob + " " + value);
    assertEquals(graphLaunches, Installed.get("GRAPH_LAUNCHES"), knob + " " + value);
  }

  @Test
  void largeFillsHaveEveryWidth() {
    assertTrue(replays(_ -> {}));
  }

  @Test
  void eachReplayIsOneGraphLaunch() {
    assertReplaysWith("DROP_EDGES", 0, 2);
  }

  @Test
  void aCopyThatNoGraphMayHoldLeavesTheCallsAsTheyWere() {
    assertReplaysWith("MEMCPY_NODE_STATUS", CUDA_ERROR_NOT_SUPPORTED, 0);
  }

  @Test
  void aShortageWhileBuildingCostsOnlyTheGraph() {
    // The calls are the graph's creation, its four nodes, its instantiation, and its launch.
    for (int call = 1; call <= 7; call++) {
      assertReplaysWith("OUT_OF_MEMORY_AT", call, call < 7 ? 0 : 2);
    }
  }

  @Test
  void anErrorWhileBuildingFailsTheDeviceAndLeaksNothing() {
    Installed.needStandIn();
    for (int call = 1; call <= 7; call++) {
      int at = call;
      assertThrows(DeviceException.class, () -> replays(_ -> Installed.set("GLITCH_AT", at)));
    }
  }

  @Test
  void theStandInRunsNodesThatLackAnEdgeOutOfOrder() {
    Installed.needStandIn();
    assertFalse(replays(_ -> Installed.set("DROP_EDGES", 1)));
  }
}
