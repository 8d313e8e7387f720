package io.pollux.scheduler.internal.target;

import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.scheduler.Codec;
import io.pollux.scheduler.Lease;
import io.pollux.scheduler.StreamingCodec;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.net.ProtocolException;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The streams that follow one connection's messages. The defaults are for a codec whose messages
 * are whole. It lives on the connection's loop.
 */
interface MessageStreams<In, Out> {
  MessageStreams<?, ?> NONE = new MessageStreams<>() {};

  @SuppressWarnings("unchecked") // NONE keeps and makes no message
  static <In, Out> MessageStreams<In, Out> of(
      Codec<In, Out> codec, PooledConnection<CodecClientHandler<In, Out>> pooled) {
    return codec instanceof StreamingCodec<In, Out> streaming
        ? new CodecStreams<>(streaming, pooled)
        : (MessageStreams<In, Out>) NONE;
  }

  /** Throws if the request cannot go through this codec. */
  default void check(CodecRequest<In, Out> call) throws ProtocolException {}

  /** Starts to write what follows a request that has just been encoded. */
  default void writeRest(CodecRequest<In, Out> call) {}

  /** Returns whether the last request is not all written, so that the next would land inside it. */
  default boolean isSending() {
    return false;
  }

  /** Returns what reads the rest of a reply, or null if it is whole. */
  default @Nullable Function<Lease, ConnectionHandler> readRest(In reply) {
    return null;
  }

  /** Returns the reply that the end of the connection completes, or null if it completes none. */
  default @Nullable In decodeAtEnd(Input unread) throws Exception {
    return null;
  }
}
