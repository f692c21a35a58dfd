package com.example.application;

import static dev.ferry.DataType.FLOAT32;

import dev.ferry.Device;
import dev.ferry.DeviceArray;
import dev.ferry.Ferry;
import dev.ferry.HostArray;
import dev.ferry.Stream;
import dev.ferry.blas.Blas;
import dev.ferry.mpi.Mpi;
import dev.ferry.mpi.Reduction;
import dev.ferry.mpi.World;
import java.util.Arrays;

/** Multiplies a matrix by a vector of each rank's own, and adds the ranks' products. */
public final class Ranks {
  private Ranks() {}

  /** Prints the backend, the BLAS library and the result, on the first rank. */
  public static void main(String[] arguments) {
    Mpi.run(Ranks::multiply);
  }

  private static void multiply(World world) {
    float[] values = {1, 2, 3, 4};
    try (Device device = Ferry.open();
        DeviceArray<Float> a = device.copyOf(HostArray.of(values).reshape(2, 2));
        DeviceArray<Float> x = device.copyOf(HostArray.of(new float[] {1, world.rank()}));
        DeviceArray<Float> y = device.allocate(FLOAT32, 2)) {
      Stream stream = device.defaultStream();
      Blas blas = Blas.of(device);
      blas.gemv(stream, 1f, a, x, 0f, y);
      world.allReduce(stream, y, Reduction.SUM);
      float[] sum = new float[2];
      stream.copy(y, HostArray.of(sum));
      if (world.rank() == 0) {
        System.out.println(
            device.info().backend() + " " + Arrays.toString(sum) + " by " + blas.name());
      }
    }
  }
}
