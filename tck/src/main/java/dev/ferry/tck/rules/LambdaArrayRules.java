package dev.ferry.tck.rules;

import static dev.ferry.Access.READ_ONLY;
import static dev.ferry.Access.WRITE_ONLY;
import static dev.ferry.Capability.KERNELS;
import static dev.ferry.DataType.BFLOAT16;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT16;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.INT16;
import static dev.ferry.DataType.INT32;
import static dev.ferry.DataType.INT64;
import static dev.ferry.DataType.INT8;
import static dev.ferry.DataType.UINT8;
import static dev.ferry.Layout.COLUMN_MAJOR;
import static dev.ferry.Layout.ROW_MAJOR;
import static dev.ferry.tck.rig.Expectations.refuses;
import static dev.ferry.tck.rig.Kind.DEVICE;
import static dev.ferry.tck.rig.Kind.PINNED;
import static dev.ferry.tck.rig.Rig.GIB;
import static dev.ferry.tck.rules.Lambdas.assertAsInPlainJava;
import static dev.ferry.tck.rules.Steps.computed;
import static dev.ferry.tck.rules.Steps.hold;
import static dev.ferry.tck.rules.Steps.recycled;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ferry.ComplexFloat;
import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Layout;
import dev.ferry.Stream;
import dev.ferry.tck.lambda.Trial;
import dev.ferry.tck.rig.Rig;
import dev.ferry.tck.rig.Shadowed;

/** The arrays and values that a kernel captures, and the order that they give it. */
final class LambdaArrayRules {
  /** One kernel for many tests: {@code y = x * factor + offset}, with the two read from fields. */
  private static final class Affine {
    private int factor = 1;
    private final Offset offset = new Offset();

    void run(Stream stream, DeviceArray<Integer> x, DeviceArray<Integer> y) {
      stream.forEach(y.length(), i -> y.set(i, x.get(i) * factor + offset.value));
    }

    void run(Stream stream, Shadowed<Integer> x, Shadowed<Integer> y) {
      run(stream, x.onDevice(), y.onDevice());
      y.expectCopyOf(x);
      y.expectEach(value -> value * factor + offset.value);
    }
  }

  private static final class Offset {
    private int value = 3;
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void stencilOnViewsOfMixedLayouts(Rig rig) {
    assertAsInPlainJava(rig, trial -> stencil(trial, COLUMN_MAJOR, ROW_MAJOR, 1));
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS, thorough = true)
  void oneLambdaServesEveryLayoutInTurn(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          stencil(trial, ROW_MAJOR, ROW_MAJOR, 1);
          stencil(trial, COLUMN_MAJOR, COLUMN_MAJOR, 1);
          stencil(trial, ROW_MAJOR, COLUMN_MAJOR, 3);
          stencil(trial, COLUMN_MAJOR, ROW_MAJOR, 1);
        });
  }

  private static void stencil(Trial trial, Layout source, Layout target, int step) {
    for (int[] size : new int[][] {{7, 37}, {67, 3}, {0, 5}}) {
      long m = size[0];
      long n = size[1];
      DeviceArray<Float> u = trial.noise(FLOAT32, source, m + 2, n + 2);
      DeviceArray<Float> inner =
          trial
              .noise(FLOAT32, target, m * step + 2, n + 3)
              .slice(0, 1, m * step + 1, step)
              .slice(1, 2, n + 2);
      trial.stream()
          .forEach(
              m,
              n,
              (i, j) ->
                  inner.set(
                      i,
                      j,
                      (u.get(i, j + 1)
                              + u.get(i + 2, j + 1)
                              + u.get(i + 1, j)
                              + u.get(i + 1, j + 2))
                          * 0.25f));
    }
  }

  /** Nine arrays of up to rank 4 also need more words than a driver takes as parameters. */
  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void threeExtentsWithArraysOfManyTypesAndRanks(Rig rig) {
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Byte> bytes = trial.noise(INT8, 3, 5, 7);
          DeviceArray<Byte> unsigned = trial.noise(UINT8, COLUMN_MAJOR, 3, 5, 7);
          DeviceArray<Short> shorts = trial.noise(INT16, 7, 3, 5).permute(1, 2, 0);
          DeviceArray<Short> halves = trial.noise(FLOAT16, 3, 11, 7).slice(1, 1, 11, 2);
          DeviceArray<Short> brains = trial.noise(BFLOAT16, 3, 5, 2, 7).select(2, 1);
          DeviceArray<Long> longs = trial.noise(INT64, 3, 2, 5, 7);
          DeviceArray<ComplexFloat> complex = trial.noise(COMPLEX64, 7, 5, 3).transpose();
          DeviceArray<Integer> single = trial.noise(INT32, 9).select(0, 4);
          DeviceArray<Integer> lookUp = trial.noise(INT32, 300).subBuffer(3, 256);
          trial.stream()
              .forEach(
                  3,
                  5,
                  7,
                  (i, j, k) -> {
                    bytes.set(i, j, k, (byte) (bytes.get(i, j, k) + shorts.get(i, j, k)));
                    shorts.set(i, j, k, (short) (unsigned.get(i, j, k) * single.get()));
                    brains.set(i, j, k, halves.get(i, j, k));
                    long found = lookUp.get(unsigned.get(i, j, k) & 0xff);
                    long shape = halves.extent(1) * 100 + lookUp.length() + longs.rank();
                    longs.set(new long[] {i, 1, j, k}, longs.get(i, 0, j, k) + found + shape);
                    complex.set(i, j, k, new ComplexFloat(complex.get(i, j, k).im(), (float) k));
                  });
        });
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void atomicAddLosesNothing(Rig rig) {
    int n = Lambdas.items(rig, rig.scaled(1_009, 50_021, 50_021), 1);
    assertAsInPlainJava(
        rig,
        trial -> {
          DeviceArray<Byte> pixels = trial.noise(UINT8, n);
          DeviceArray<Integer> bins = trial.noise(INT32, 35).slice(0, 1, 33, 2);
          DeviceArray<Long> totals = trial.noise(INT64, 3);
          trial.stream()
              .forEach(
                  n,
                  i -> {
                    bins.atomicAdd(pixels.get(i) & 15, 1);
                    totals.atomicAdd(1, i * 0x7654_3210_fedcL - pixels.get(i));
                  });
        });
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void fieldsAreReadAtTheCall(Rig rig) {
    Shadowed<Integer> x = rig.noise(DEVICE, INT32, 99);
    Shadowed<Integer> y = rig.noise(DEVICE, INT32, 99);
    Affine affine = new Affine();
    affine.run(rig.stream(), x, y);
    Stream held = hold(rig, rig.device().computeStream());
    affine.factor = 5;
    affine.run(held, y, y);
    affine.offset.value = -9;
    affine.run(held, y, x);
    affine.factor = 0;
    rig.probe().release();
    rig.assertMatchesShadow();
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void readsAndWritesOrderTheKernel(Rig rig) {
    Device device = rig.device();
    Shadowed<Integer> x = rig.noise(DEVICE, INT32, 99);
    Shadowed<Integer> y = rig.noise(DEVICE, INT32, 99);
    Shadowed<Integer> fresh = computed(rig, PINNED, INT32, 99, k -> k * k);
    rig.probe().delay(device.uploadStream());
    rig.probe().delay(device.computeStream());
    rig.copy(device.uploadStream(), fresh, x);
    rig.copy(device.uploadStream(), fresh, y);
    new Affine().run(device.computeStream(), x, y);
    rig.fill(x, 0);
    rig.assertMatchesShadow();
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void newArraysAreZeroAndUnwrittenElementsStay(Rig rig) {
    Shadowed<Integer> zeros = recycled(rig, DEVICE);
    Shadowed<Integer> target = recycled(rig, DEVICE);
    Affine affine = new Affine();
    affine.run(rig.stream(), zeros.subBuffer(1, 100), target.subBuffer(7, 100));
    affine.run(rig.stream(), zeros.subBuffer(0, 0), target.subBuffer(301, 0));
    rig.discard(zeros);
    rig.assertMatchesShadow();
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void viewsMayInterleaveButNotOverlap(Rig rig) {
    Shadowed<Integer> all = rig.noise(DEVICE, INT32, 60);
    DeviceArray<Integer> x = all.onDevice();
    Stream stream = rig.stream();
    Affine affine = new Affine();
    refuses(
        IllegalArgumentException.class,
        () -> affine.run(stream, x.subBuffer(0, 8), x.subBuffer(7, 8)));
    refuses(
        IllegalArgumentException.class,
        () -> affine.run(stream, x.slice(0, 0, 16, 2), x.slice(0, 2, 18, 2)));
    // These two meet in element 21 alone.
    refuses(
        IllegalArgumentException.class,
        () -> affine.run(stream, x.slice(0, 1, 26, 5), x.slice(0, 0, 35, 7)));
    affine.run(stream, all.slice(0, 0, 60, 2), all.slice(0, 1, 60, 2));
    affine.run(stream, all.slice(0, 0, 40, 4), all.slice(0, 1, 60, 6));
    affine.run(stream, all.slice(0, 1, 21, 5), all.slice(0, 0, 28, 7));
    affine.run(stream, all.slice(0, 3, 60, 3), all.slice(0, 3, 60, 3));
    rig.assertMatchesShadow();
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS)
  void unsuitableArraysAndExtentsAreRefused(Rig rig) {
    DeviceArray<Integer> x = rig.noise(DEVICE, INT32, 8).onDevice();
    DeviceArray<Integer> y = rig.noise(DEVICE, INT32, 8).onDevice();
    DeviceArray<Integer> foreign = rig.another(Rig.options()).allocate(INT32, 8);
    DeviceArray<Integer> closed = rig.allocate(INT32, 8);
    closed.close();
    Stream stream = rig.stream();
    Affine affine = new Affine();
    Class<IllegalArgumentException> illegal = IllegalArgumentException.class;
    refuses(illegal, () -> affine.run(stream, x, y.withAccess(READ_ONLY)), READ_ONLY);
    refuses(illegal, () -> affine.run(stream, x.withAccess(WRITE_ONLY), y), WRITE_ONLY);
    refuses(illegal, () -> affine.run(stream, x.reshape(2, 4), y), 2);
    refuses(illegal, () -> affine.run(stream, foreign, y));
    refuses(IllegalStateException.class, () -> affine.run(stream, closed, y));
    refuses(illegal, () -> stream.forEach(-3, i -> y.set(i, 0)), -3);
    refuses(illegal, () -> stream.forEach(0, -4, (i, _) -> y.set(i, 0)), -4);
    refuses(illegal, () -> stream.forEach(1L << 32, 1L << 32, (_, _) -> y.set(0, 0)));
    DeviceArray<Float> floats = rig.allocate(FLOAT32, 8);
    refuses(illegal, () -> stream.forEach(8, i -> floats.atomicAdd(i, 1f)), FLOAT32);
    rig.assertMatchesShadow();
    affine.run(stream, x.withAccess(READ_ONLY), rig.allocate(INT32, 8).withAccess(WRITE_ONLY));
    rig.assertMatchesShadow();
  }

  @Rule(value = "LAMBDA-2", needs = KERNELS, thorough = true)
  void itemsAndOffsetsPassThirtyTwoBits(Rig rig) {
    long length = 4 * GIB + 40;
    DeviceArray<Byte> sparse = rig.allocate(INT8, length).slice(0, 1, length, GIB + 7);
    rig.stream()
        .forEach(
            2 * GIB + 9,
            i -> {
              if ((i & (GIB / 2 - 1)) == 8) {
                sparse.set(i >> 29, (byte) ((i >> 29) + 1));
              }
            });
    DeviceArray<Byte> all = sparse.owner().reinterpret(INT8);
    for (int k = 0; k < 5; k++) {
      assertEquals((byte) (k + 1), all.get(1 + k * (GIB + 7)), "Element " + k);
    }
  }
}
