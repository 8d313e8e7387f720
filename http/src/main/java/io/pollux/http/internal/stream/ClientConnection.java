package io.pollux.http.internal.stream;

import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.ResponseHead;
import io.pollux.scheduler.internal.pool.PoolRequest;
import io.pollux.scheduler.internal.pool.PooledHandler;

/** A pooled connection of a client, in any version of HTTP. It lives on its loop. */
public interface ClientConnection extends PooledHandler {
  /** When a request may be sent again. */
  enum Resend {
    NEVER,
    /** If the server says that it has not begun it. */
    IF_UNPROCESSED,
    /** Also if none of its response comes. */
    IF_UNANSWERED
  }

  /** Returns false if the server has lowered its limit since a request was given a place here. */
  default boolean hasRoom() {
    return true;
  }

  /**
   * Opens a stream for a request that has its place here. The connection frees that place: before
   * the listener hears the response's end if it can, and after {@code onClose} if it is lost.
   */
  HttpStream<RequestHead> open(
      PoolRequest<ClientConnection, ?> request,
      HttpStream.Listener<ResponseHead> listener,
      Resend resend);
}
