package dev.ferry.tck.report;

/**
 * One rule of the specification. Its texts are Markdown, with code spans only.
 *
 * @param id such as "COPY-3"
 * @param text what must hold
 * @param reason why
 * @param subject whose work its tests judge
 */
public record Rule(String id, String text, String reason, Subject subject) {
  /** Whose work a rule's tests judge. */
  public enum Subject {
    /** The runtime settles it for every backend. */
    RUNTIME,
    /** A driver can break it. */
    DRIVER
  }

  /** Returns the first part of the id, such as "COPY". */
  public String group() {
    return id.substring(0, id.indexOf('-'));
  }
}
