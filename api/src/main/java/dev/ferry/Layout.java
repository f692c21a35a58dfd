package dev.ferry;

/** The order in which a contiguous array stores its elements. */
public enum Layout {
  /** The last index varies fastest, as in C and Java. */
  ROW_MAJOR,
  /** The first index varies fastest, as in Fortran. */
  COLUMN_MAJOR
}
