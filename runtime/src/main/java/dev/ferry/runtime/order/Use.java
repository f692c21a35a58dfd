package dev.ferry.runtime.order;

/** What an operation does to a range. */
public enum Use {
  /** It only reads. */
  READ,
  /** It may write any byte, and may read. */
  WRITE,
  /** It writes every byte and reads none, so a new array that it covers needs no zeroing. */
  OVERWRITE
}
