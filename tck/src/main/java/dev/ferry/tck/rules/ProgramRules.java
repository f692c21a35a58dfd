package dev.ferry.tck.rules;

import static dev.ferry.tck.rig.Rig.MIB;

import com.google.common.hash.Hasher;
import com.google.common.hash.Hashing;
import dev.ferry.tck.program.Program;
import dev.ferry.tck.rig.Rig;
import java.util.Random;

/** Ferry's promise as a whole: random programs on several streams have one result. */
final class ProgramRules {
  /** The same at every size, since the digest is compared between runs. */
  @Rule("ORDER-2")
  String randomProgramsGiveTheDigest(Rig rig) {
    Hasher digest = Hashing.sha256().newHasher();
    rig.random().longs(16).forEach(seed -> Program.random(seed, 500, 60).verify(rig, digest));
    return digest.hash().toString();
  }

  @Rule("ORDER-2")
  void longRandomProgramsMatchTheModel(Rig rig) {
    verify(rig, rig.scaled(1, 12, 300), 3000, 200);
  }

  @Rule("ORDER-2")
  void randomProgramsOnLargeArraysMatchTheModel(Rig rig) {
    verify(rig, rig.scaled(1, 2, 30), rig.fit(8 * MIB) / 16, 30);
  }

  @Rule("REPLAY-1")
  void shortRandomProgramsWithRecordingsMatchTheModel(Rig rig) {
    verify(rig, rig.scaled(2, 8, 60), 200, 80);
  }

  private static void verify(Rig rig, int programs, int length, int steps) {
    new Random(rig.seed() + length)
        .longs(programs)
        .forEach(
            seed ->
                Program.random(seed, length, steps)
                    .withRecordings()
                    .verify(rig, Hashing.crc32().newHasher()));
  }
}
