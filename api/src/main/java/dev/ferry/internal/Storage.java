package dev.ferry.internal;

/** The bytes that an array and its views share. */
public interface Storage {
  /** The name of an array that nobody has labelled. */
  String UNNAMED = "unnamed";

  /** Returns the label of the array that owns the bytes. */
  String name();

  /** Sets the label of the array that owns the bytes. */
  void rename(String name);

  /** Returns whether the bytes can still be used. */
  boolean isOpen();
}
