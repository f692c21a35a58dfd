package dev.ferry.tck.faults;

import dev.ferry.tck.report.Request;
import dev.ferry.tck.report.Size;
import dev.ferry.tck.toy.Toy;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * One mistake in a driver that is otherwise correct.
 *
 * @param name the mistake
 * @param rule the rule that it breaks
 * @param evidence what the failure must say, lest it fail for another reason
 * @param toy the device that makes it
 * @param tuning what the run needs beyond a reduced request for the rule
 * @param isDear whether finding it takes so long that only a thorough build tries
 */
record Fault(
    String name,
    String rule,
    String evidence,
    Toy toy,
    UnaryOperator<Request> tuning,
    boolean isDear) {
  static final String WRONG_ELEMENT = "The first wrong element";

  Fault(String name, String rule, Toy toy) {
    this(name, rule, WRONG_ELEMENT, toy, UnaryOperator.identity(), false);
  }

  static List<Fault> all() {
    return Stream.of(
            CopyFaults.all(),
            RegionFaults.all(),
            OrderFaults.all(),
            MemoryFaults.all(),
            DriverFaults.all(),
            KernelFaults.all(),
            GraphFaults.all(),
            LimitFaults.all(),
            ShortcutFaults.all(),
            WaitFaults.all(),
            ClockFaults.all(),
            ForeignFaults.all(),
            WrapperFaults.all())
        .flatMap(List::stream)
        .toList();
  }

  Fault saying(String other) {
    return new Fault(name, rule, other, toy, tuning, isDear);
  }

  /** The fault shows only at {@code size}, where the rule's other tests would take too long. */
  Fault foundBy(String test, Size size) {
    return new Fault(
        name,
        rule,
        evidence,
        toy,
        request -> request.withRules(List.of(test)).withSize(size),
        isDear);
  }

  /** One test of a reduced run shows the fault. */
  Fault foundBy(String test) {
    return foundBy(test, Size.REDUCED);
  }

  /** The fault shows at the default size, but only after a second or so. */
  Fault dearlyFoundBy(String test) {
    return new Fault(name, rule, evidence, toy, tuning, true).foundBy(test, Size.DEFAULT);
  }

  /** {@code test} never ends, so any time limit gives the same verdict. */
  Fault hanging(String test) {
    return new Fault(
        name,
        rule,
        "It hung",
        toy,
        request -> request.withRules(List.of(test)).withTimeLimit(Duration.ofSeconds(1)),
        isDear);
  }

  @Override
  public String toString() {
    return rule + ": " + name;
  }
}
