package dev.ferry.mpi;

import java.util.function.ToLongFunction;

/** The values in which the three families of MPI libraries differ. */
enum Abi {
  OPEN_MPI(Long.BYTES, 0, 2),
  MPICH(Integer.BYTES, 1, 2),
  STANDARD(Long.BYTES, 0, 2048);

  /** The objects that {@code mpi.h} predefines. */
  enum Handle {
    COMM_WORLD("ompi_mpi_comm_world", 0x44000000, 0x101),
    BYTE("ompi_mpi_byte", 0x4c00010d, 0x247),
    ERRORS_RETURN("ompi_mpi_errors_return", 0x54000001, 0x143);

    final String openMpiSymbol;
    private final long inMpich;
    private final long inStandard;

    Handle(String openMpiSymbol, long inMpich, long inStandard) {
      this.openMpiSymbol = openMpiSymbol;
      this.inMpich = inMpich;
      this.inStandard = inStandard;
    }
  }

  /** Room for the longest text that any of them writes. */
  static final int TEXT_BYTES = 8192;

  final int handleBytes;
  final long statusIgnore;
  final int threadSerialized;

  Abi(int handleBytes, long statusIgnore, int threadSerialized) {
    this.handleBytes = handleBytes;
    this.statusIgnore = statusIgnore;
    this.threadSerialized = threadSerialized;
  }

  /** Returns the value of {@code handle} in a library whose symbols lie at {@code addresses}. */
  long valueOf(Handle handle, ToLongFunction<String> addresses) {
    return switch (this) {
      case OPEN_MPI -> addresses.applyAsLong(handle.openMpiSymbol);
      case MPICH -> handle.inMpich;
      case STANDARD -> handle.inStandard;
    };
  }
}
