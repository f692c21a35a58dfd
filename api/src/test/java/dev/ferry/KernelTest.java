package dev.ferry;

import static dev.ferry.DataType.FLOAT32;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class KernelTest {
  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "2x",
        "a b",
        "y); evil(",
        "é",
        "i",
        "float",
        "double2",
        "global",
        "new",
        "int64_t",
        "ferry_n",
        "__x",
        "x"
      })
  void anUnusableParameterNameIsRefusedAndQuoted(String name) {
    Kernel.Builder builder = Kernel.builder("k").in("x", FLOAT32);
    Exception thrown =
        assertThrows(IllegalArgumentException.class, () -> builder.out(name, FLOAT32));
    assertTrue(
        thrown.getMessage().startsWith("Parameter '" + name + "' of kernel 'k'"),
        thrown.getMessage());
    assertEquals(1, builder.c("").build().parameters().size());
  }

  @Test
  void thirtyTwoParametersAreTheMost() {
    Kernel.Builder builder = Kernel.builder("k");
    IntStream.range(0, 32).forEach(n -> builder.scalar("p" + n, FLOAT32));
    assertThrows(IllegalArgumentException.class, () -> builder.scalar("last", FLOAT32));
  }

  @Test
  void aKernelNeedsABody() {
    assertThrows(IllegalArgumentException.class, Kernel.builder("k")::build);
  }
}
