package io.pollux.core.internal.control;

/**
 * Puts the heap that is kept for one connection under the memory budget. Every method is for any
 * thread, and only {@link #enforce} may not be called under a lock. Once the connection has ended,
 * nothing counts.
 */
public interface MemoryAccount {
  /** Counts bytes that pass through under a bound of their own, or with a minus stops doing so. */
  void addBuffered(long bytes);

  /**
   * Like {@link #addBuffered}, for a message that is of no use until all of it is here. When memory
   * is short, such messages take turns to grow.
   */
  void addGathered(long bytes);

  /**
   * Says whether a reader that is already running waits for what is gathered. Such messages take
   * turns among themselves, since the others may be waiting for that reader to finish.
   */
  void setAwaited(boolean awaited);

  /** Counts an array once, however many connections keep it. */
  void addShared(byte[] array);

  /** Undoes one {@link #addShared}. */
  void removeShared(byte[] array);

  /** Ends connections if the budget is exceeded, perhaps this one. It runs no callback. */
  void enforce();

  /** Returns how far to read or write ahead: {@code usualBytes}, or less when memory is short. */
  int window(int usualBytes);

  /** Returns the size of the whole budget. */
  long budgetBytes();

  /** Returns whether a producer that cannot be slowed must be refused. */
  boolean isExhausted();

  /** Returns whether another message may grow beside those that this connection is gathering. */
  boolean hasRoomToGather();

  /**
   * The budget lets its largest holder overdraw, taking that for one message. This returns whether
   * a connection that holds several has overdrawn by more than its largest.
   */
  boolean isOverdrawn(long largestBytes, long otherBytes);

  /** For the loop only. Ends the connection as one that the budget has no room for. */
  void evict();
}
