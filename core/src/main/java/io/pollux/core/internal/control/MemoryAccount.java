package io.pollux.core.internal.control;

/**
 * The memory that is kept for one peer: a connection, or a stream of one. Work reserves before it
 * allocates, and then adds what it has made, which uses the reservation up. A reservation that lies
 * unused lapses. Once the peer has ended, nothing counts and nothing waits.
 *
 * <p>Every method is for any thread, and runs no callback. A {@code then} runs on the peer's loop,
 * when the bytes are reserved or the peer has ended.
 */
public interface MemoryAccount {
  /** What is reserved for. Each has its own overdraft, since one may need another to finish. */
  enum Use {
    /** What the peer sends. */
    INPUT,
    /** What a handler that is already running needs. */
    WORK,
    /** What the peer is sent. */
    OUTPUT,
    /** What a connection may bring unasked, by opening streams. */
    STREAMS
  }

  Budget budget();

  /** Returns true if {@code bytes} are reserved now, those from before included. */
  boolean reserve(Use use, long bytes, Runnable then);

  /**
   * Like {@link #reserve}, for a message that is of no use until all of it is here. It reserves
   * ahead, up to {@code mostBytes}, so that a few messages finish before many begin.
   */
  boolean reserveToGrow(Use use, long bytes, long mostBytes, Runnable then);

  /** Like {@link #reserve}, for what can be done without. It never waits. */
  boolean tryReserve(long bytes);

  /** Gives back up to this much that was reserved and is not needed. */
  void unreserve(long bytes);

  /** Counts bytes, or with a minus stops doing so. */
  void add(long bytes);

  /** Like {@link #add}, for bytes that only more input from the peer can free. */
  void addGathered(long bytes);

  /** Counts an array once, however many peers it is kept for. */
  void addShared(byte[] array);

  /** Undoes one {@link #addShared}. */
  void removeShared(byte[] array);

  /** Call this after adding output that could not wait. Returns false if it has to be refused. */
  boolean acceptsOutput();

  /** For the loop only. Ends the peer as one that the budget has no room for. */
  void evict();
}
