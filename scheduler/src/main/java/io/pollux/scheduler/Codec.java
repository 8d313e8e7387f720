package io.pollux.scheduler;

import io.pollux.core.Input;
import io.pollux.core.Output;
import org.jspecify.annotations.Nullable;

/**
 * Turns one connection's bytes into messages and back. It does no I/O, may keep state, and runs on
 * the connection's loop. {@link Input#of} lets a test feed it bytes.
 *
 * @param <In> the messages that arrive
 * @param <Out> the messages that leave
 */
public interface Codec<In, Out> {
  /**
   * Returns the next message, or null if it has not all arrived. It may read part of a message, and
   * is offered the unread bytes again with the next ones. It must read no further than the
   * message's end, and should allocate nothing from a declared length before the bytes are there.
   *
   * @throws Exception if the input is malformed, which ends the connection
   */
  @Nullable In decode(Input input) throws Exception;

  /** Appends one whole message. If it throws, nothing is sent. */
  void encode(Out message, Output output) throws Exception;

  /**
   * Returns a message that a service's client is waiting for before it sends the rest of its
   * request, such as HTTP's {@code 100 Continue}. This is asked while a request is incomplete and
   * all earlier ones are answered, so it should return each such message once. Default: none.
   */
  default @Nullable Out prompt() {
    return null;
  }

  /**
   * Returns whether the last {@link #decode}, which read all it was offered and returned null, only
   * skipped something such as a heartbeat. That counts as activity, and nothing waits for the rest
   * of a message. Default: false.
   */
  default boolean isBetweenMessages() {
    return false;
  }

  /**
   * Returns about how much heap the message of the last {@link #decode} takes, whether that is
   * whole or still arriving. The memory budget and a service's {@code maxUnfinishedBytes} count
   * this. Default: eight times its bytes, as a list of tiny strings would take.
   *
   * @param wireBytes how many bytes of it have been read; those left unread are counted anyway
   */
  default long heapBytes(long wireBytes) {
    return 8 * wireBytes;
  }
}
