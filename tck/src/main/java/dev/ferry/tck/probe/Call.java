package dev.ferry.tck.probe;

import java.util.Set;

/** The calls that Ferry makes to a driver. */
public enum Call {
  OPEN,
  ALLOCATE,
  ALLOCATE_PINNED,
  ADOPT,
  PIN,
  TRY_REACH,
  NEW_QUEUE,
  COMPILE,
  BUILD_GRAPH,
  FREE_BYTES,
  COPY,
  TRY_COPY,
  TRY_FILL,
  LAUNCH,
  REPLAY,
  RUN,
  INTEROP,
  RECORD,
  RECORD_TIMED,
  WAIT_FOR,
  IS_DONE,
  AWAIT,
  NANOS_SINCE,
  CLOSE_MARKER,
  CLOSE_QUEUE,
  CLOSE_KERNEL,
  CLOSE_GRAPH,
  CLOSE_MEMORY,
  CLOSE_DRIVER;

  /** The calls that the SPI allows to run out of memory. */
  public static final Set<Call> NEEDING_ROOM =
      Set.of(
          ALLOCATE,
          ALLOCATE_PINNED,
          PIN,
          NEW_QUEUE,
          COMPILE,
          BUILD_GRAPH,
          TRY_COPY,
          TRY_FILL,
          LAUNCH,
          REPLAY);

  /** The calls that carry an application's arguments. */
  public static final Set<Call> REQUESTS =
      Set.of(
          ALLOCATE,
          ALLOCATE_PINNED,
          NEW_QUEUE,
          COPY,
          TRY_COPY,
          TRY_FILL,
          LAUNCH,
          REPLAY,
          RUN,
          INTEROP);

  /** The calls that offer a queue some work. */
  public static final Set<Call> COMMANDS = Set.of(COPY, TRY_COPY, TRY_FILL, LAUNCH, REPLAY, RUN);

  /** The calls that ask for a marker. */
  public static final Set<Call> RECORDS = Set.of(RECORD, RECORD_TIMED);

  /** The calls that ask for memory. */
  public static final Set<Call> ALLOCATIONS = Set.of(ALLOCATE, ALLOCATE_PINNED);
}
