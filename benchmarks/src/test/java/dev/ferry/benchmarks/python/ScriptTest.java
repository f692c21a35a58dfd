package dev.ferry.benchmarks.python;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.ferry.HostArray;
import dev.ferry.benchmarks.harness.Contender;
import dev.ferry.benchmarks.harness.Effort;
import dev.ferry.benchmarks.harness.Rig;
import dev.ferry.benchmarks.harness.Setting;
import dev.ferry.tck.runner.Required;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class ScriptTest {
  @AutoClose private final Rig rig = new Rig("cpu", Effort.CHECK);

  @BeforeEach
  void requireNumPy() {
    Peer.NUMPY
        .installed()
        .obstacle(rig.device().info(), new Setting(Effort.CHECK, false))
        .ifPresent(why -> Required.failOrSkip("peers", why));
  }

  @Test
  void workIsRepeatedAndAWrongResultFails() {
    Contender doubling =
        Peer.NUMPY
            .script(rig)
            .onDevice("a", HostArray.of(new double[] {1, 3}))
            .contender(3, "a *= 2", "a", got -> Rig.expectNear(new double[] {8, 24}, got, 0));
    assertEquals(
        "Wrong data arrived: element 0 of 2 is 1.0, not 8.0",
        assertThrows(IllegalStateException.class, doubling.check()::run).getMessage());
    doubling.work().run();
    doubling.check().run();
  }

  @Test
  void scriptsShareAProcessButNoVariables() {
    Script first = Peer.NUMPY.script(rig).run("mine = 1\nnumpy.marked = True");
    Script second = Peer.NUMPY.script(rig).run("assert numpy.marked");
    assertEquals(
        "Python raised NameError: name 'mine' is not defined",
        assertThrows(IllegalStateException.class, () -> second.run("mine")).getMessage());
    first.run("print(mine, end=' ', flush=True)\nassert mine == 1");
  }
}
