package io.pollux.web;

/** How much a form may hold. Immutable. The server's and the route's limits bound all of it. */
public final class FormLimits {
  static final FormLimits DEFAULTS = builder().build();

  final int maxParts;
  final long maxPartBytes;
  final int maxMemoryBytes;

  private FormLimits(Builder builder) {
    maxParts = builder.maxParts;
    maxPartBytes = builder.maxPartBytes;
    maxMemoryBytes = builder.maxMemoryBytes;
  }

  /** Returns a builder with each limit at its default. */
  public static Builder builder() {
    return new Builder();
  }

  /** Builds {@link FormLimits}. For one thread at a time. */
  public static final class Builder {
    private int maxParts = 1000;
    private long maxPartBytes = 1L << 30;
    private int maxMemoryBytes = 1 << 20;

    private Builder() {}

    /** Sets how many fields and files a form may have. Default: 1,000. */
    public Builder maxParts(int count) {
      requirePositive(count, "maxParts");
      maxParts = count;
      return this;
    }

    /** Sets the size of the largest part. Default: 1 GiB. */
    public Builder maxPartBytes(long bytes) {
      requirePositive(bytes, "maxPartBytes");
      maxPartBytes = bytes;
      return this;
    }

    /**
     * Sets the size of a form's names and of what {@link Part#text} and {@link Part#bytes} read of
     * it, together. Default: 1 MiB.
     */
    public Builder maxMemoryBytes(int bytes) {
      requirePositive(bytes, "maxMemoryBytes");
      maxMemoryBytes = bytes;
      return this;
    }

    private static void requirePositive(long value, String name) {
      if (value <= 0) {
        throw new IllegalArgumentException(name + " must be positive, not " + value);
      }
    }

    /** Returns the limits. */
    public FormLimits build() {
      return new FormLimits(this);
    }
  }
}
