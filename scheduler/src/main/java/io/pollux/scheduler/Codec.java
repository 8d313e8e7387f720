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
}
