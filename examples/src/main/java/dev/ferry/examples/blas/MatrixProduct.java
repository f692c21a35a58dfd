package dev.ferry.examples.blas;

import static dev.ferry.Layout.COLUMN_MAJOR;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import java.util.Arrays;
import java.util.Random;

/** Computes {@code c = a b + 2 d} by BLAS, on four matrices packed into one array. */
public final class MatrixProduct {
  private static final int M = 37;
  private static final int N = 23;
  private static final int K = 51;

  // Where each matrix starts. A sub-buffer may start at any element.
  private static final int A = 1;
  private static final int B = A + M * K + 3;
  private static final int C = B + K * N + 5;
  private static final int D = C + M * N + 7;
  private static final int LENGTH = D + M * N + 1;

  private MatrixProduct() {}

  /** Runs on the selected device, and exits with 1 unless the result is what plain Java gives. */
  public static void main(String[] args) {
    float[] input = input();
    int mismatch;
    try (Device device = Ferry.open()) {
      mismatch = Arrays.mismatch(onDevice(device, Blas.of(device.info()), input), inJava(input));
      System.out.println(
          device.info()
              + (mismatch < 0 ? " agrees with Java" : " differs from Java at element " + mismatch));
    }
    System.exit(mismatch < 0 ? 0 : 1);
  }

  /** Small whole numbers, whose sums are exact in whatever order a library adds them. */
  static float[] input() {
    Random random = new Random(1);
    float[] input = new float[LENGTH];
    for (int k = 0; k < LENGTH; k++) {
      input[k] = random.nextInt(1, 10);
    }
    return input;
  }

  static float[] onDevice(Device device, Blas blas, float[] input) {
    try (DeviceArray<Float> packed = device.copyOf(HostArray.of(input))) {
      DeviceArray<Float> a = packed.subBuffer(A, M * K).reshape(COLUMN_MAJOR, M, K);
      DeviceArray<Float> b = packed.subBuffer(B, K * N).reshape(COLUMN_MAJOR, K, N);
      DeviceArray<Float> c = packed.subBuffer(C, M * N);
      Stream stream = device.computeStream();
      blas.gemm(stream, a, b, c.reshape(COLUMN_MAJOR, M, N));
      blas.axpy(stream, 2, packed.subBuffer(D, M * N), c);
      float[] output = new float[LENGTH];
      device.downloadStream().copy(packed, HostArray.of(output));
      return output;
    }
  }

  static float[] inJava(float[] input) {
    float[] output = input.clone();
    for (int column = 0; column < N; column++) {
      for (int row = 0; row < M; row++) {
        float sum = 2 * input[D + row + M * column];
        for (int k = 0; k < K; k++) {
          sum += input[A + row + M * k] * input[B + k + K * column];
        }
        output[C + row + M * column] = sum;
      }
    }
    return output;
  }
}
