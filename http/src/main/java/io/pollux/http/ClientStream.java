package io.pollux.http;

import static java.util.Objects.requireNonNull;

import io.pollux.core.CloseReason;
import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Limits;
import io.pollux.scheduler.Lease;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A response whose body is streamed. It has the connection on lease until that has passed, and
 * lives on the connection's loop.
 */
final class ClientStream implements ConnectionHandler {
  final Body body;
  private final Connection connection;
  private final Conduit conduit;
  private final BodyReceiver receiver;
  private final @Nullable BodySender upload;

  /** Whether the server is going to read the rest of the request, should its response end first. */
  private final boolean readsOn;

  private @Nullable Lease lease;

  ClientStream(
      Connection connection,
      BodyDecoder decoder,
      Limits limits,
      @Nullable BodySender upload,
      boolean readsOn) {
    this.readsOn = readsOn;
    this.connection = connection;
    this.upload = upload;
    conduit =
        new Conduit(
            decoder.length, connection.loop(), limits.maxBodyBytes(), BadMessage::fromServer);
    receiver = new BodyReceiver(connection, decoder, conduit, limits.progressTimeout());
    body = new StreamedBody(conduit, () -> OnLoop.run(connection.loop(), receiver::onWanted));
  }

  ConnectionHandler open(Lease lent) {
    lease = lent;
    receiver.watch();
    conduit.whenFailed(cause -> OnLoop.run(connection.loop(), () -> abort(cause)));
    if (upload != null) {
      var _ =
          upload.done.whenComplete(
              (_, cause) -> {
                if (cause != null) {
                  abort(cause);
                }
              });
    }
    return this;
  }

  /** A server may well wait for more of the request before it sends more of the response. */
  void noteProgress() {
    receiver.noteProgress();
  }

  @Override
  public void onData(Input input) {
    if (lease != null && receiver.read(input)) {
      finish(input.available() == 0);
    }
  }

  @Override
  public void onEnd(Connection ended, Input unread) {
    if (lease != null && receiver.onEnd()) {
      finish(false);
    }
  }

  /** The connection is back in its pool before the reader hears of the end. */
  private void finish(boolean quiet) {
    Lease over = requireNonNull(lease);
    lease = null;
    if (quiet && BodySender.isThrough(upload, connection)) {
      over.release();
    } else if (quiet && readsOn && upload != null) {
      connection.setHandler(UploadRest.finish(upload, over));
    } else {
      over.close();
    }
    receiver.end();
  }

  /** A graceful close would go on reading what nobody wants. */
  private void abort(Throwable cause) {
    if (lease != null) {
      lease = null;
      receiver.fail(cause);
      connection.abort();
    }
  }

  @Override
  public void onShutdown(Connection draining) {
    // The body is a request in flight, which a drain lets finish.
  }

  @Override
  public void onClose(Connection closed, CloseReason reason, @Nullable Throwable cause) {
    abort(
        new IOException("the body was cut off, since the " + closed + " ended: " + reason, cause));
  }
}
