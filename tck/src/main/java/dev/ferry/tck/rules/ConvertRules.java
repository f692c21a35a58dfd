package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.BFLOAT16;
import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT16;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.UINT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Kind.PLAIN;
import static dev.ferry.tck.rules.Steps.computed;
import static dev.ferry.tck.rules.Steps.requireJavaKernels;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.DataType;
import dev.ferry.HostArray;
import dev.ferry.NdArray;
import dev.ferry.Stream;
import dev.ferry.tck.lambda.Casts;
import dev.ferry.tck.lambda.Operands;
import dev.ferry.tck.lambda.Trial;
import dev.ferry.tck.rig.Kind;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** {@code convert}, which needs no capability. */
final class ConvertRules {
  @Rule("LAMBDA-7")
  void everyPairOfTypesWhereNoDriverCompilesThem(Rig rig) {
    if (rig.info().supports(KERNELS)) {
      requireJavaKernels(rig);
    }
    for (DataType<?> from : DataType.values()) {
      for (DataType<?> to : DataType.values()) {
        if (Casts.exists(from, to)) {
          assertCasts(rig, PLAIN, from, to);
        }
      }
    }
  }

  @Rule("LAMBDA-7")
  void awkwardPairsOnTheDevice(Rig rig) {
    assertCasts(rig, DEVICE, FLOAT64, FLOAT16);
    assertCasts(rig, DEVICE, FLOAT32, UINT8);
  }

  @Rule(value = "LAMBDA-7", thorough = true)
  void morePairsOnTheDevice(Rig rig) {
    List<DataType<?>> types = DataType.values();
    for (int k = 0; k < types.size(); k++) {
      DataType<?> from = types.get(k);
      DataType<?> to = types.get((k + 4) % types.size());
      if (Casts.exists(from, to)) {
        assertCasts(rig, DEVICE, from, to);
      }
    }
    assertCasts(rig, DEVICE, COMPLEX128, COMPLEX64);
    assertCasts(rig, DEVICE, INT64, BFLOAT16);
  }

  private static <S, T> void assertCasts(Rig rig, Kind kind, DataType<S> from, DataType<T> to) {
    int n = 401;
    Shadowed<S> source =
        computed(
            rig,
            kind,
            from,
            n,
            k -> Trial.element(from, rig.random(), 0, k < 32 ? k : Operands.PAIRS));
    Shadowed<T> target = rig.noise(kind, to, n);
    rig.stream().convert(source.array(), target.array());
    HostArray<T> found = HostArray.of(to, MemorySegment.ofArray(new byte[n * to.byteSize()]));
    rig.stream().copy(target.array(), found);
    List<S> values = source.expected();
    for (int k = 0; k < n; k++) {
      S value = values.get(k);
      assertEquals(
          Casts.comparable(to, Casts.of(from, value, to)),
          Casts.comparable(to, found.get(k)),
          () -> "%s of the %s %s".formatted(to, from, Casts.comparable(from, value)));
    }
    rig.discard(target);
    rig.assertMatchesShadowAndClear();
  }

  @Rule("LAMBDA-7")
  void viewsOfAnyKindAndRank(Rig rig, Kind from, Kind to) {
    Shadowed<Short> source = rig.noise(from, INT16, COLUMN_MAJOR, 2, 3, 4, 5, 3).slice(3, 0, 5, 2);
    Shadowed<Float> target = rig.noise(to, FLOAT32, 2, 4, 4, 3, 3).slice(1, 1, 4, 1);
    convert(rig, rig.stream(), source, target);
    convert(rig, rig.stream(), source.slice(2, 1, 1, 1), target.slice(2, 0, 0, 1));
    rig.assertMatchesShadow();
  }

  @Rule("LAMBDA-7")
  void conversionIsOrderedAsACopyIs(Rig rig) {
    Shadowed<Short> source = rig.noise(DEVICE, INT16, 99);
    Shadowed<Float> target = rig.noise(DEVICE, FLOAT32, 99);
    Stream upload = rig.device().uploadStream();
    Stream compute = rig.device().computeStream();
    Shadowed<Short> fresh = rig.noise(PINNED, INT16, 99);
    rig.probe().delay(upload);
    rig.probe().delay(compute);
    rig.copy(upload, fresh, source);
    convert(rig, compute, source, target);
    rig.fill(source, (short) 0);
    convert(rig, compute, source.select(0, 7), target.select(0, 3));
    rig.assertMatchesShadow();
  }

  @Rule("LAMBDA-7")
  void sourceOrTargetMayBeOnAnotherDevice(Rig rig) {
    Rig other = rig.another(Rig.options());
    convert(rig, rig.stream(), other.noise(DEVICE, INT16, 99), rig.noise(DEVICE, FLOAT32, 99));
    convert(rig, rig.stream(), rig.noise(DEVICE, INT16, 99), other.noise(DEVICE, FLOAT32, 99));
    rig.assertMatchesShadow();
    other.assertMatchesShadow();
  }

  @Rule("LAMBDA-7")
  void overlapIsAsIfTheSourceWereCopiedAside(Rig rig, Kind kind) {
    Shadowed<Float> target = rig.noise(kind, FLOAT32, 99);
    NdArray<Short> source = target.array().reinterpret(INT16).subBuffer(9, 99);
    short[] before = new short[99];
    rig.stream().copy(source, HostArray.of(before));
    rig.stream().convert(source, target.array());
    target.expectCopyOf(computed(rig, PLAIN, FLOAT32, 99, k -> (float) before[k]));
    rig.assertMatchesShadow();
  }

  private static void convert(
      Rig rig, Stream stream, Shadowed<Short> source, Shadowed<Float> target) {
    stream.convert(source.array(), target.array());
    List<Short> values = source.expected();
    target.expectCopyOf(computed(rig, PLAIN, FLOAT32, values.size(), k -> (float) values.get(k)));
  }

  @Rule("LAMBDA-7")
  void unsuitableConversionsAreRefused(Rig rig) {
    NdArray<Integer> ints = rig.noise(DEVICE, INT32, 3, 4).array();
    NdArray<Float> floats = rig.noise(DEVICE, FLOAT32, 3, 4).array();
    NdArray<?> complex = rig.noise(DEVICE, COMPLEX64, 3, 4).array();
    Stream stream = rig.stream();
    Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
    refuses(illegal, () -> stream.convert(complex, floats), COMPLEX64, FLOAT32);
    refuses(illegal, () -> stream.convert(ints, floats.transpose()), 3, 4);
    refuses(illegal, () -> stream.convert(ints, floats.withAccess(READ_ONLY)), READ_ONLY);
    refuses(illegal, () -> stream.convert(ints.withAccess(WRITE_ONLY), floats), WRITE_ONLY);
    rig.assertMatchesShadow();
  }
}
