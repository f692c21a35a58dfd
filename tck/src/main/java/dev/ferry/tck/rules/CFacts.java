package dev.ferry.tck.rules;

import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DeviceArray;
import dev.ferry.HostArray;
import dev.ferry.Kernel;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Skip;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Conditions in C that must all be true, tried in one kernel because a compilation is dear. They
 * see scalars that no compiler can fold: {@code int n = -3}, {@code int64_t w = -2^40} and {@code
 * float h = 0.5}.
 */
final class CFacts {
  private static final int HOLDS = 1;
  private static final int FAILS = 2;
  private static final int NO_DIALECT = 3;

  private CFacts() {}

  /** Checks conditions, one a line, that any compiler of kernels must agree with. */
  static void assertInPlainC(Rig rig, String conditions) {
    check(rig, "1", "", conditions);
  }

  /** Checks conditions after some statements, unless the backend does not use the dialect. */
  static void assertInDialect(Rig rig, String statements, String conditions) {
    check(rig, "defined FERRY_C_DIALECT", statements, conditions);
  }

  private static void check(Rig rig, String guard, String statements, String conditions) {
    if (rig.probe().runsOnHost()) {
      throw Skip.notApplicable("Driver.runsOnHost: the device runs no C");
    }
    List<String> facts = conditions.lines().toList();
    StringBuilder body = new StringBuilder("#if " + guard + "\n" + statements + "\n");
    for (int k = 0; k < facts.size(); k++) {
      body.append("y[%s] = (%s) ? %s : %s;\n".formatted(k, facts.get(k), HOLDS, FAILS));
    }
    body.append("#else\ny[0] = " + NO_DIALECT + ";\n#endif");
    Kernel kernel =
        Kernel.builder("facts")
            .scalar("n", INT32)
            .scalar("w", INT64)
            .scalar("h", FLOAT32)
            .out("y", INT32)
            .c(body.toString())
            .build();
    int[] found = new int[facts.size()];
    DeviceArray<Integer> y = rig.allocate(INT32, found.length);
    rig.stream().launch(kernel, 1, -3, -1L << 40, 0.5f, y);
    rig.stream().copy(y, HostArray.of(found));
    if (found[0] == NO_DIALECT) {
      throw Skip.notApplicable("CDialect: the backend does not write its source with it");
    }
    assertEquals(
        List.of(),
        IntStream.range(0, found.length)
            .filter(k -> found[k] != HOLDS)
            .mapToObj(facts::get)
            .toList(),
        "What is false with int n = -3, int64_t w = -2^40 and float h = 0.5");
  }
}
