package io.pollux.core.internal.control;

import java.io.IOException;

/** What a connection's handler hears besides the public events, if it implements this too. */
public interface ControlHandler {
  /**
   * Returns whether to hear of the peer's end while paused, ahead of the input that lies before it.
   * A reset then ends the connection at once, and that input is lost.
   */
  default boolean watchesPeer() {
    return false;
  }

  /** The peer has ended its output, and some of it may be unread. Called at most once. */
  default void onHalfClose() {}

  /** Returns whether output waits for the peer outside the socket, as for flow control. */
  default boolean isHeldByPeer() {
    return false;
  }

  /** Returns whether it can free memory by giving up one message of several, and stay open. */
  default boolean canShed() {
    return false;
  }

  /** The memory budget asks for what {@link #canShed} has offered. */
  default void shed() {}

  /**
   * The memory budget is ending the connection, and no output is waiting. The handler drops what it
   * keeps, and may write a last message and close. If it does not close, the peer sees a reset.
   */
  void onOutOfMemory(IOException cause);
}
