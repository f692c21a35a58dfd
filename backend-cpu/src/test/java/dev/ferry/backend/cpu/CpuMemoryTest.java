package dev.ferry.backend.cpu;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ferry.DeviceOutOfMemoryException;
import dev.ferry.spi.Memory;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CpuMemoryTest {
  @ParameterizedTest
  @ValueSource(longs = {1, 4097, (2 << 20) - 1, 2 << 20, (6 << 20) + 3})
  void everyByteIsUsableAndAligned(long byteSize) {
    try (Memory memory = new CpuDriver(Ledger.HOST).allocate(byteSize)) {
      MemorySegment bytes = memory.segment().orElseThrow().fill((byte) 5);
      assertEquals(byteSize, bytes.byteSize());
      assertEquals(5, bytes.get(JAVA_BYTE, byteSize - 1));
      assertEquals(0, bytes.address() % 64);
      assertEquals(List.of(bytes.address()), memory.nativeHandles());
    }
  }

  @Test
  void devicesShareOneCapacity() {
    Ledger ledger = new Ledger(1000, held -> Long.MAX_VALUE);
    CpuDriver second = new CpuDriver(ledger);
    Memory first = new CpuDriver(ledger).allocate(600);
    assertEquals(400, second.freeBytes().orElseThrow());
    assertEquals(
        "The host has room for 400 more bytes, not 401; cpu devices hold 600 of their 1000",
        assertThrows(DeviceOutOfMemoryException.class, () -> second.allocatePinned(401))
            .getMessage());
    first.close();
    second.allocate(1000).close();
  }

  @Test
  void otherProgramsLeaveLessRoom() {
    CpuDriver driver = new CpuDriver(new Ledger(1L << 40, held -> 1000 - held));
    try (Memory _ = driver.allocate(600)) {
      assertThrows(DeviceOutOfMemoryException.class, () -> driver.allocate(600));
    }
  }

  @Test
  void aRefusalByTheSystemIsAShortageAndIsNotCounted() {
    Ledger ledger = new Ledger(1L << 62, held -> Long.MAX_VALUE);
    assertThrows(DeviceOutOfMemoryException.class, () -> new CpuDriver(ledger).allocate(1L << 61));
    assertEquals(1L << 62, ledger.freeBytes());
  }

  @Test
  @EnabledOnOs(value = OS.LINUX, disabledReason = "only Linux tells what is available")
  void heldButUnwrittenMemoryIsNotRoom() {
    assertTrue(HostMemory.room(1L << 50) < 0);
  }
}
