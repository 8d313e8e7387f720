package io.pollux.http.internal.stream;

import io.pollux.http.internal.RequestHead;

/** A {@link ServerStream} of HTTP/1, whose connection answers one request after another. */
public interface SerialStream extends ServerStream {
  /**
   * Finds out whether a client that has ended its output is still there, if that can be done
   * unseen. If it is not, the stream soon closes.
   */
  void probe();

  /** Any thread. Returns whether a request that {@linkplain Listener#follow follows} may begin. */
  boolean mayBeginEarly();

  /** A listener whose request may be pipelined. */
  interface Listener extends ServerStream.Listener {
    /**
     * A request with no body waits behind that of {@code before}. Its handler may be called as soon
     * as that one has given a plain reply, ahead of its {@link #onHead}.
     */
    void follow(SerialStream.Listener before, RequestHead head);

    boolean hasBegunEarly();
  }
}
