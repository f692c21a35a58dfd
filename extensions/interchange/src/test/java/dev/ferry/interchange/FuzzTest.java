package dev.ferry.interchange;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Function;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A mutated file either opens or gives an IOException that names it. Nothing else happens. */
class FuzzTest {
  private static final long SEED = Long.getLong("ferry.tck.seed", 1);
  private static final int ROUNDS = Boolean.getBoolean("ferry.tck.thorough") ? 20_000 : 1_000;
  private static final List<String> TOKENS =
      List.of(
          ("( ) [ ] { } , : ' \" \\ \\u \\ud800 - 0 1 L . e9 True None null (), [] {} <f8 >c16 |O F64"
                  + " __metadata__ 2147483648 4294967296 9223372036854775807 9223372036854775808 é \0")
              .split(" "));
  private static final int[] EDGES = {0, 1, -1, 0xffff, 1 << 24, Integer.MAX_VALUE, 1 << 31};

  @TempDir Path folder;

  @Test
  void npyHeaders() throws IOException {
    String dict = "{'descr': '<i2', 'fortran_order': False, 'shape': (3, 4), }   \n";
    fuzz(Format.NPY, random -> Fixtures.npy(mutate(dict, random), new byte[24]));
  }

  @Test
  void safetensorsHeaders() throws IOException {
    String json =
        "{'__metadata__':{'k':'v'},'a':{'dtype':'I16','shape':[3,4],'data_offsets':[0,24]},"
            + "'b':{'dtype':'F32','shape':[0,2],'data_offsets':[24,24],'more':[{}]}}";
    fuzz(Format.SAFETENSORS, random -> Fixtures.safetensors(mutate(json, random), 24));
  }

  @ParameterizedTest
  @EnumSource
  void wholeFiles(Format format) throws IOException {
    Path good = folder.resolve("good");
    try (Device device = Ferry.open("cpu")) {
      format.write(device.defaultStream(), Fixtures.noise(DataType.INT16, 3, 4), good);
    }
    byte[] bytes = Files.readAllBytes(good);
    fuzz(format, random -> mutate(bytes, random));
  }

  private void fuzz(Format format, Function<RandomGenerator, byte[]> mutants) throws IOException {
    RandomGenerator random = new SplittableRandom(SEED);
    Path file = Files.createFile(folder.resolve("mutant"));
    int opened = 0;
    try (Device device = Ferry.open("cpu");
        FileChannel channel = FileChannel.open(file, StandardOpenOption.WRITE)) {
      for (int round = 0; round < ROUNDS; round++) {
        byte[] bytes = mutants.apply(random);
        channel.truncate(bytes.length).write(ByteBuffer.wrap(bytes), 0);
        try {
          opened += opens(format, device, file) ? 1 : 0;
          assertEquals(0, device.memory().usedBytes());
          assertTrue(device.memory().peakBytes() < 1000);
        } catch (RuntimeException | Error e) {
          throw new AssertionError(
              "Round %s of -Dferry.tck.seed=%s: %s"
                  .formatted(round, SEED, HexFormat.of().formatHex(bytes)),
              e);
        }
      }
    }
    assertTrue(opened > 0 && opened < ROUNDS, opened + " mutants opened");
  }

  private static boolean opens(Format format, Device device, Path file) {
    try {
      format.readAll(device.defaultStream(), file).values().forEach(DeviceArray::close);
      return true;
    } catch (IOException e) {
      String message = e.getMessage();
      assertTrue(message.startsWith("Cannot read " + file + ": "), e::toString);
      assertTrue(message.length() < 600 && !message.matches(".*[:,(] ?null\\)?"), message);
      return false;
    }
  }

  private static String mutate(String text, RandomGenerator random) {
    StringBuilder mutant = new StringBuilder(text);
    for (int edits = random.nextInt(1, 4); edits > 0; edits--) {
      int at = random.nextInt(mutant.length());
      String token = random.nextInt(5) == 0 ? "" : TOKENS.get(random.nextInt(TOKENS.size()));
      mutant.replace(at, at + random.nextInt(3), token);
    }
    return mutant.toString();
  }

  private static byte[] mutate(byte[] bytes, RandomGenerator random) {
    byte[] mutant = bytes.clone();
    for (int edits = random.nextInt(1, 4); edits > 0; edits--) {
      int at = random.nextInt(mutant.length - Integer.BYTES);
      switch (random.nextInt(4)) {
        case 0 -> mutant[at] ^= (byte) (1 << random.nextInt(8));
        case 1 -> mutant[at] = (byte) random.nextInt();
        case 2 -> ByteBuffer.wrap(mutant).putInt(at, EDGES[random.nextInt(EDGES.length)]);
        default -> mutant = mutate(new String(mutant, ISO_8859_1), random).getBytes(ISO_8859_1);
      }
    }
    return mutant;
  }
}
