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

  /** Takes no more of the request, which is being refused. */
  void stopReading();

  /** Returns whether the request has asked for this protocol, and can be given it. */
  boolean offersUpgrade(String protocol);

  /**
   * Writes the head, closes the stream, and gives the connection to {@code next}. The request must
   * be whole.
   */
  void handOver(ResponseHead head, HandlerFactory next);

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
  }
}
