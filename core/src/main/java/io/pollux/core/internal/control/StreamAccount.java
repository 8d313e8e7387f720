package io.pollux.core.internal.control;

/** The account of one of a connection's streams. Ending it for memory spares its neighbours. */
public interface StreamAccount extends MemoryAccount {
  /** Whom a stream or a connection is waiting for. */
  enum Awaits {
    NOBODY,
    SENDER,
    READER,
    /** Its turn to send on a connection that it shares. */
    CONNECTION
  }

  /** For the loop only. Says whom it awaits now, and how many bytes its peer has just moved. */
  void update(Awaits now, long movedBytes);

  /** Reserves for what the peer may send already, whether or not there is room. */
  void promise(long bytes);

  long gatheredBytes();

  long reservedBytes();

  /** For the loop only. The stream has ended. */
  void close();
}
