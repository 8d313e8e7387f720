package io.pollux.http.internal.stream;

import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.ResponseHead;
import io.pollux.scheduler.internal.pool.PoolRequest;
import io.pollux.scheduler.internal.pool.PooledHandler;

/** A pooled connection of a client, in any version of HTTP. It lives on its loop. */
public interface ClientConnection extends PooledHandler {
  /**
   * Opens a stream for a request that has its place here. The connection frees that place: before
   * the listener hears the response's end if it can, and after {@code onClose} if it is lost.
   *
   * @param repeatable whether the request may be sent again if none of its response comes
   */
  HttpStream<RequestHead> open(
      PoolRequest<ClientConnection, ?> request,
      HttpStream.Listener<ResponseHead> listener,
      boolean repeatable);
}
