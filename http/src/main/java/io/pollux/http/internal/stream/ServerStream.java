package io.pollux.http.internal.stream;

import io.pollux.core.HandlerFactory;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.ResponseHead;
import io.pollux.scheduler.internal.server.ServedPeer;
import java.io.IOException;

/** An {@link HttpStream} at a server. */
public interface ServerStream extends HttpStream<ResponseHead> {
  ServedPeer<?> peer();

  /** Any thread. Returns the request's version, such as {@code HTTP/1.1}. */
  String version();

  /** Gives the rest of the request {@code nanos} to arrive in, counted from its first byte. */
  void setReceiveTimeout(long nanos);

  /** Sends {@code 100 Continue}, if the client is waiting for that. */
  void sendContinue();

  /** Sends an interim response, if the client can take one now. */
  void writeInterim(ResponseHead head);

  /**
   * Finds out whether a client that has ended its output is still there, if that can be done
   * unseen. If it is not, the stream soon closes.
   */
  void probe();

  /** Takes no more of the request, which is being refused. */
  void stopReading();

  /** Returns whether the request has asked for this protocol, and can be given it. */
  boolean offersUpgrade(String protocol);

  /**
   * Writes the head, closes the stream, and gives the connection to {@code next}. The request must
   * be whole.
   */
  void handOver(ResponseHead head, HandlerFactory next);

  /**
   * Any thread. Returns whether a request that {@linkplain Listener#follow follows} may be handled.
   */
  default boolean mayBeginEarly() {
    return false;
  }

  /** The handler that {@link Listener#isHandling} spoke of has given its reply, or failed. */
  default void onHandlerEnded() {}

  /** What only a server hears. */
  interface Listener extends HttpStream.Listener<RequestHead> {
    /**
     * The request is malformed, cut off, late or too much for the server, perhaps before it has a
     * head. The listener answers that, or resets the stream.
     */
    void onFailure(IOException cause);

    /** The client has ended its output after a whole request. It may be waiting, or have left. */
    void onHalfClose();

    void onDrain();

    /**
     * A request with no body waits behind that of {@code before}. Its handler may be called as soon
     * as that one has given a plain reply, ahead of its {@link #onHead}.
     */
    void follow(Listener before, RequestHead head);

    boolean hasBegunEarly();

    /** Returns whether a handler is at work on the request, or has promised a reply. */
    boolean isHandling();
  }
}
