package io.pollux.scheduler.internal.target;

import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.scheduler.Lease;
import io.pollux.scheduler.StreamingCodec;
import io.pollux.scheduler.internal.pool.PooledConnection;
import java.net.ProtocolException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The streams of a {@link StreamingCodec} on one connection. */
final class CodecStreams<In, Out> implements MessageStreams<In, Out> {
  private final StreamingCodec<In, Out> codec;
  private final PooledConnection<CodecClientHandler<In, Out>> pooled;
  private @Nullable CompletableFuture<?> sending;

  CodecStreams(
      StreamingCodec<In, Out> codec, PooledConnection<CodecClientHandler<In, Out>> pooled) {
    this.codec = codec;
    this.pooled = pooled;
  }

  @Override
  public void check(CodecRequest<In, Out> call) throws ProtocolException {
    if (call.oneWay) {
      throw new ProtocolException("a codec that streams cannot send one way");
    }
  }

  @Override
  public void writeRest(CodecRequest<In, Out> call) {
    CompletionStage<?> rest;
    try {
      rest = codec.writeRest(call.message, pooled.connection(), call::restartDeadline);
    } catch (Throwable thrown) {
      rest = CompletableFuture.failedFuture(thrown);
    }
    sending = rest == null ? null : rest.toCompletableFuture();
    if (rest != null) {
      var _ =
          rest.whenComplete(
              (_, cause) -> {
                if (cause != null) {
                  pooled.context.run(() -> pooled.handler().failToSend(call, cause));
                }
              });
    }
  }

  @Override
  public boolean isSending() {
    return sending != null && (!sending.isDone() || sending.isCompletedExceptionally());
  }

  @Override
  public @Nullable Function<Lease, ConnectionHandler> readRest(In reply) {
    return codec.readRest(reply);
  }

  @Override
  public In decodeAtEnd(Input unread) throws Exception {
    return codec.decodeAtEnd(unread);
  }
}
