package dev.ferry.runtime.memory;

/** The two sorts of memory that a driver allocates. */
public enum Space {
  /** The device's own memory. */
  DEVICE("device", "ferry.memoryLimit"),
  /** Page-locked host memory. */
  PINNED("pinned", "ferry.pinnedLimit");

  private final String word;
  private final String limitProperty;

  Space(String word, String limitProperty) {
    this.word = word;
    this.limitProperty = limitProperty;
  }

  String limitProperty() {
    return limitProperty;
  }

  @Override
  public String toString() {
    return word;
  }
}
