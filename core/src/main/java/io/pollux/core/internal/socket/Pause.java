package io.pollux.core.internal.socket;

/** The independent reasons not to read. A socket reads when none of them holds. */
public enum Pause {
  USER(1),
  /** The socket's own output is over its high-water mark. */
  BACK_PRESSURE(2),
  /** The output of the socket that this one is piped to is. */
  PIPE(4),

  /** The memory budget is about to end it. */
  EVICTED(8);

  final byte bit;

  Pause(int bit) {
    this.bit = (byte) bit;
  }
}
