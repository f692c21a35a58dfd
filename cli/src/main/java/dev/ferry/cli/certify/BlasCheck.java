package dev.ferry.cli.certify;

import static dev.ferry.DataType.COMPLEX128;
import static dev.ferry.DataType.COMPLEX64;
import static dev.ferry.DataType.FLOAT32;
import static dev.ferry.DataType.FLOAT64;

import dev.ferry.Capability;
import dev.ferry.DataType;
import dev.ferry.Device;
import dev.ferry.DeviceInfo;
import dev.ferry.Ferry;
import dev.ferry.blas.Blas;
import dev.ferry.cli.certify.BlasTrial.Kind;
import dev.ferry.cli.certify.BlasTrial.Values;
import java.util.ArrayList;
import java.util.List;

/** The {@code blas} step's program. It checks a device's library and the portable product. */
public final class BlasCheck {
  /** What the line that sums up the findings starts with. */
  static final String FINDING = "blas: ";

  private BlasCheck() {}

  /** Checks the device that the one argument selects, and throws if a result is wrong. */
  public static void main(String[] arguments) {
    try (Device device = Ferry.open(arguments[0])) {
      System.out.println(FINDING + library(device) + "; " + portable(device));
    }
  }

  static String library(Device device) {
    DeviceInfo info = device.info();
    if (Blas.fallbackReason(info).isPresent()) {
      return "no library was checked";
    }
    Blas blas = Blas.of(device);
    // CLBlast takes seconds to compile each routine for each type.
    boolean isSlowToStart = info.backend().equals("opencl");
    int products = 0;
    for (DataType<?> type : types(info, !info.backend().equals("opencl"))) {
      for (Kind kind : Kind.values()) {
        if (!isSlowToStart || type == COMPLEX64 || kind == Kind.BLOCKS || kind == Kind.STEPPED) {
          new BlasTrial<>(device, type, Values.WHOLE).run(blas, kind);
          products++;
        }
      }
    }
    return "%s is exact in %s products".formatted(blas.name(), products);
  }

  static String portable(Device device) {
    if (!device.info().supports(Capability.KERNELS)) {
      return "the portable product was not checked, for it needs kernels";
    }
    List<DataType<?>> types = types(device.info(), false);
    List<Kind> kinds = List.of(Kind.values());
    for (int k = 0; k < kinds.size(); k++) {
      new BlasTrial<>(device, types.get(k % types.size()), Values.FRACTIONS)
          .run(Blas.portable(device), kinds.get(k));
    }
    return "portable has the bits of Java's loop in %s".formatted(kinds.size());
  }

  private static List<DataType<?>> types(DeviceInfo info, boolean hasOwnDoubles) {
    List<DataType<?>> types = new ArrayList<>(List.of(COMPLEX64, FLOAT32));
    if (hasOwnDoubles || info.supports(Capability.FLOAT64_KERNELS)) {
      types.addAll(List.of(COMPLEX128, FLOAT64));
    }
    return types;
  }
}
