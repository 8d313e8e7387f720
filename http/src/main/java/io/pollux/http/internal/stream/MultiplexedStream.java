package io.pollux.http.internal.stream;

/** A {@link ServerStream} of HTTP/2, whose connection outlives it and counts its handler. */
public interface MultiplexedStream extends ServerStream {
  /** The handler that {@link Listener#isHandling} spoke of has given its reply, or failed. */
  void onHandlerEnded();

  /** A listener whose handler may outlast its stream. */
  interface Listener extends ServerStream.Listener {
    /** Returns whether a handler is at work on the request, or has promised a reply. */
    boolean isHandling();
  }
}
