package io.pollux.web;

/** How much a form may hold. Immutable. The server's and the route's limits bound all of it. */
public final class FormLimits {
  private static final FormLimits DEFAULTS = new FormLimits(1000, 1L << 30, 1 << 20);

  final int maxParts;
  final long maxPartBytes;
  final int maxMemoryBytes;

  private FormLimits(int maxParts, long maxPartBytes, int maxMemoryBytes) {
    if (maxParts <= 0 || maxPartBytes <= 0 || maxMemoryBytes <= 0) {
      throw new IllegalArgumentException("the limits of a form must be positive");
    }
    this.maxParts = maxParts;
    this.maxPartBytes = maxPartBytes;
    this.maxMemoryBytes = maxMemoryBytes;
  }

  /** Returns the limits with each at its default. */
  public static FormLimits defaults() {
    return DEFAULTS;
  }

  /** Returns a copy with this many fields and files at most. Default: 1,000. */
  public FormLimits withMaxParts(int count) {
    return new FormLimits(count, maxPartBytes, maxMemoryBytes);
  }

  /** Returns a copy with this size for one part at most. Default: 1 GiB. */
  public FormLimits withMaxPartBytes(long bytes) {
    return new FormLimits(maxParts, bytes, maxMemoryBytes);
  }

  /**
   * Returns a copy with this size at most for the names of a form and what {@link Part#text} and
   * {@link Part#bytes} read of it, together. Default: 1 MiB.
   */
  public FormLimits withMaxMemoryBytes(int bytes) {
    return new FormLimits(maxParts, maxPartBytes, bytes);
  }
}
