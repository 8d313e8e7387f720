package io.pollux.scheduler;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.Payload;
import io.pollux.scheduler.internal.Lane;
import java.net.SocketAddress;
import java.util.concurrent.CompletableFuture;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** A connection of a service, as handlers on any thread see it. */
abstract class StreamPeer<In, Out> extends Caller<In, Out> {
  final Connection connection;
  private final Pushes pushes;

  StreamPeer(Serving<In, Out> serving, Lane lane, Connection connection) {
    super(serving, lane);
    this.connection = connection;
    pushes = new Pushes(lane);
  }

  /** Any thread. Returns false once the connection has been closed or taken over. */
  abstract boolean takesPushes();

  /** On the loop. Returns the size of the message on the wire. */
  abstract int sendPush(Out message);

  /** On the loop. */
  abstract void onPushed();

  @Override
  public final SocketAddress remoteAddress() {
    return connection.remoteAddress();
  }

  @Override
  public final @Nullable SSLSession tlsSession() {
    return connection.tlsSession();
  }

  @Override
  public final boolean push(Out message) {
    requireNonNull(message, "message");
    return offer(pushes.lastBytes, () -> pushes.lastBytes = sendPush(message));
  }

  @Override
  public final boolean pushEncoded(Payload message) {
    return offer(message.size(), () -> connection.write(message));
  }

  private boolean offer(int bytes, Runnable write) {
    return takesPushes()
        && connection.isOpen()
        && pushes.run(
            bytes,
            () -> {
              if (takesPushes()) {
                write.run();
                onPushed();
              }
            });
  }

  @Override
  public final boolean isWritable() {
    return pushes.haveRoom() && connection.isWritable();
  }

  @Override
  public final CompletableFuture<Void> flushed() {
    CompletableFuture<Void> sent = new CompletableFuture<>();
    Runnable ask =
        () -> {
          var _ =
              connection
                  .flushed()
                  .whenComplete(
                      (_, cause) -> {
                        var _ =
                            cause == null ? sent.complete(null) : sent.completeExceptionally(cause);
                      });
        };
    if (!lane.run(ask)) {
      ask.run();
    }
    return serving.communicator.following(sent);
  }

  @Override
  public final void abort() {
    connection.abort();
  }

  @Override
  public final CompletableFuture<Void> closed() {
    return serving.communicator.following(connection.closed().exceptionally(_ -> null));
  }
}
