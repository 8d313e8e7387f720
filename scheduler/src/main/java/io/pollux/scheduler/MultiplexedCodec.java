package io.pollux.scheduler;

import io.pollux.core.Output;

/**
 * A codec whose messages carry ids, so that replies can come in any order. Pollux chooses a
 * request's id, from 1 up, and gives its reply the same. A push has {@link #PUSH_ID}.
 *
 * @param <In> the messages that arrive
 * @param <Out> the messages that leave
 */
public interface MultiplexedCodec<In, Out> extends Codec<In, Out> {
  /** The id of a message that answers no request. */
  int PUSH_ID = 0;

  /** Returns the id of the message that {@link #decode} has just returned. */
  int decodedId();

  /** Appends one whole message with this id. */
  void encode(int id, Out message, Output output) throws Exception;

  /** Appends a message with {@link #PUSH_ID}. */
  @Override
  default void encode(Out message, Output output) throws Exception {
    encode(PUSH_ID, message, output);
  }

  /** Returns the largest id that the format holds. After it, ids that are free are used again. */
  default int maxId() {
    return Integer.MAX_VALUE;
  }
}
