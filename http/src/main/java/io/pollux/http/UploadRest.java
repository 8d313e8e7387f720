package io.pollux.http;

import io.pollux.core.Connection;
import io.pollux.core.ConnectionHandler;
import io.pollux.core.Input;
import io.pollux.scheduler.Lease;

/**
 * Keeps a connection on lease while a request's body is still leaving after its response. A server
 * that has said yes, and not that it closes, means to read on: RFC 9112, section 9.5.
 */
record UploadRest(Connection connection) implements ConnectionHandler {
  static ConnectionHandler finish(BodySender upload, Lease lease) {
    Connection connection = lease.connection();
    var _ =
        upload
            .done
            .thenCompose(_ -> connection.flushed())
            .whenComplete(
                (_, cause) -> {
                  if (cause == null) {
                    lease.release();
                  } else {
                    connection.abort();
                  }
                });
    return new UploadRest(connection);
  }

  @Override
  public void onData(Input unasked) {
    connection.abort();
  }

  @Override
  public void onEnd(Connection ended, Input unread) {
    connection.abort();
  }

  @Override
  public void onShutdown(Connection draining) {
    // It is a request in flight, which a drain lets finish.
  }
}
