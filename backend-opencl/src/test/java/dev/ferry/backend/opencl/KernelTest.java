package dev.ferry.backend.opencl;

import static dev.ferry.DataType.BFLOAT16;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.Kernel;
import dev.ferry.spi.CommandQueue;
import dev.ferry.spi.CompiledKernel;
import dev.ferry.spi.KernelArgument;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The source that is written around a body, and how it is launched. */
class KernelTest {
  @Test
  void eachItemRunsOnceAcrossLaunchesAtAnOddOffset() {
    Kernel kernel =
        Kernel.builder("count")
            .inOut("y", INT8)
            .c("if (i == 5) return; y[i] += (int8_t) (i % 7 + 1); // no newline")
            .build();
    try (Rig rig = new Rig(new Tuning(false, 1, 256, 256));
        CompiledKernel compiled = rig.driver.compile(kernel)) {
      byte[] bytes = rig.noise(1100);
      Memory memory = rig.device(bytes);
      rig.queue.launch(compiled, 1009, List.of(new KernelArgument.Array(memory, 3)));
      for (int i = 0; i < 1009; i++) {
        bytes[3 + i] += (byte) (i == 5 ? 0 : i % 7 + 1);
      }
      assertArrayEquals(bytes, rig.read(memory, 0, bytes.length));
    }
  }

  @Test
  void namesThatTheDriverUsesAreFree() {
    Kernel kernel =
        Kernel.builder("a */ \"name\"\n#error")
            .scalar("M_PI", INT32)
            .scalar("defined", INT32)
            .scalar("step", COMPLEX64)
            .scalar("NAN", BFLOAT16)
            .out("get_global_id", INT32)
            .c("get_global_id[i] = M_PI + defined + (int32_t) step.y + NAN; /* 100%s é */")
            .build();
    assertFalse(KernelSource.of(kernel).contains("#error"));
    try (Rig rig = new Rig();
        CompiledKernel compiled = rig.driver.compile(kernel)) {
      Memory memory = rig.device(4);
      rig.queue.launch(
          compiled,
          1,
          List.of(
              scalar(1),
              scalar(20),
              scalar(0, Float.floatToIntBits(300)),
              new KernelArgument.Scalar(new byte[] {-1, -1}),
              new KernelArgument.Array(memory, 0)));
      assertArrayEquals(bytes(321 + 65535), rig.read(memory, 0, 4));
    }
  }

  @Test
  void whatOnlyOpenClHasStillWorksBesideTheDialect() {
    Kernel kernel =
        Kernel.builder("vectors")
            .scalar("min", INT32)
            .out("y", INT32)
            .c(
                """
                #define fabsf(a) 40
                uint4 sizes = abs((int4) (min, 2, -4, 0));
                float2 z = clamp(sqrt((float2) (4, 81)), 3, 8.0f);
                uchar16 bytes = max((uchar16) 5, 6);
                y[0] = sizes.x + sizes.z; y[1] = z.x + fmax(z, 0).y; y[2] = bytes.sf + fabsf(1);
                float labs(float);
                y[3] = labs(FERRY_C_DIALECT);
                } }
                float labs(float a) { { return a + 1;
                """)
            .build();
    try (Rig rig = new Rig();
        CompiledKernel compiled = rig.driver.compile(kernel)) {
      Memory memory = rig.device(16);
      rig.queue.launch(compiled, 1, List.of(scalar(-3), new KernelArgument.Array(memory, 0)));
      assertArrayEquals(bytes(7, 11, 46, 2), rig.read(memory, 0, 16));
    }
  }

  @Test
  void multiplyAddIsNotFused() {
    Kernel kernel =
        Kernel.builder("square").inOut("y", FLOAT32).c("y[0] = y[0] * y[0] + y[1];").build();
    float x = 1 + 0x1p-12f;
    float c = -(x * x);
    assertTrue(Math.fma(x, x, c) != 0);
    try (Rig rig = new Rig();
        CompiledKernel compiled = rig.driver.compile(kernel)) {
      Memory memory = rig.device(bytes(Float.floatToIntBits(x), Float.floatToIntBits(c)));
      rig.queue.launch(compiled, 1, List.of(new KernelArgument.Array(memory, 0)));
      assertArrayEquals(bytes(0), rig.read(memory, 0, 4));
    }
  }

  @Test
  void theLogPointsAtTheLineOfTheBody() {
    Kernel kernel =
        Kernel.builder("writes its input").in("x", INT32).c("int a = 1;\nx[i] = a;").build();
    try (Rig rig = new Rig()) {
      String log =
          assertThrows(IllegalArgumentException.class, () -> rig.driver.compile(kernel))
              .getMessage();
      assertTrue(log.contains("body:2:"), log);
    }
  }

  @Test
  void eachLaunchSeesItsOwnArgumentsWhicheverOfThemChanged() {
    Kernel kernel =
        Kernel.builder("add").scalar("a", INT32).inOut("y", INT32).c("y[i] += a;").build();
    try (Rig rig = new Rig();
        CompiledKernel compiled = rig.driver.compile(kernel)) {
      Memory zeros = rig.pinned(new byte[12]);
      // Each round's buffer is likely to get the handle that the last one had.
      for (int round = 0; round < 4; round++) {
        try (Memory y = rig.driver.allocate(12 + 4096L * round)) {
          rig.queue.copy(zeros, 0, y, 0, 12);
          for (int[] call : new int[][] {{1, 1, 0}, {1, 1, 0}, {2, 1, 0}, {2, 10, 0}, {2, 10, 4}}) {
            rig.queue.launch(
                compiled, call[0], List.of(scalar(call[1]), new KernelArgument.Array(y, call[2])));
          }
          assertArrayEquals(bytes(13, 21, 10), rig.read(y, 0, 12));
        }
      }
    }
  }

  @Test
  void threadsLaunchOneKernelWithTheirOwnArguments() {
    Kernel kernel =
        Kernel.builder("add").scalar("a", INT32).inOut("y", INT32).c("y[i] += a;").build();
    try (Rig rig = new Rig().crowded();
        CompiledKernel compiled = rig.driver.compile(kernel)) {
      Memory sums = rig.device(new byte[16]);
      IntStream.range(0, 4)
          .mapToObj(
              index -> {
                CommandQueue queue = rig.newQueue();
                List<KernelArgument> arguments =
                    List.of(scalar(index + 1), new KernelArgument.Array(sums, 4L * index));
                return CompletableFuture.runAsync(
                    () -> {
                      for (int i = 0; i < 200; i++) {
                        queue.launch(compiled, 1, arguments);
                      }
                      queue.record().await();
                    },
                    task -> Thread.ofPlatform().start(task));
              })
          .toList()
          .forEach(CompletableFuture::join);
      assertArrayEquals(bytes(200, 400, 600, 800), rig.read(sums, 0, 16));
    }
  }

  /** Drivers built on LLVM install handlers for the signals on which the JVM relies. */
  @Test
  void theJvmStillTrapsAfterACompilation() {
    try (Rig rig = new Rig()) {
      rig.driver
          .compile(Kernel.builder("new").c("int a = " + System.nanoTime() % 1000000 + ";").build())
          .close();
      int[][] arrays = {{0}, null};
      assertThrows(ArithmeticException.class, () -> assertEquals(0, 1 / arrays[0][0]));
      assertThrows(NullPointerException.class, () -> assertEquals(0, arrays[1].length));
    }
  }

  private static KernelArgument scalar(int... words) {
    return new KernelArgument.Scalar(bytes(words));
  }

  private static byte[] bytes(int... words) {
    return MemorySegment.ofArray(words).toArray(JAVA_BYTE);
  }
}
