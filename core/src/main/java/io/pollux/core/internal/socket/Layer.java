package io.pollux.core.internal.socket;

import io.pollux.core.internal.buffer.ByteQueue;
import io.pollux.core.internal.buffer.Window;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** The layer between a socket's handler and the wire: TLS, or {@link #PLAIN}. */
public interface Layer {
  /** The layer of every socket without TLS. It holds no state. */
  Layer PLAIN = new PlainLayer();

  /** Returns whether the wire has the handler's bytes as they are, and nothing else. */
  boolean isPlain();

  /** Any thread. Returns false until a handshake has finished. */
  boolean isEstablished();

  /** Returns whether it can take no input now, as while another thread works for it. */
  boolean isWaiting();

  /** Returns whether the server may yet refuse this client's certificate. */
  boolean awaitsVerdict();

  // Input

  /** Takes all of {@code fresh}, and gives {@link Inbound#accept} what comes of it. */
  void onReceived(Inbound inbound, Window fresh);

  /** Calls {@link Inbound#onEndOfStream} after the last input, or fails the socket. */
  void onEndOfStream(Inbound inbound);

  /** Returns whether the socket's unread bytes are from before this layer, and so are not input. */
  boolean ownsUnread();

  /** Returns why the input that has ended may be incomplete, or null if it is whole. */
  @Nullable IOException truncation();

  /** Returns the memory that it holds for unfinished records and handshakes. */
  long heldInputBytes();

  // Output

  /**
   * Returns what to send now, having taken what it can from {@code queue}. It may fail the socket.
   *
   * @param last whether the output ends after the queue
   */
  ByteQueue toWire(ByteQueue queue, boolean last);

  /** Drops the bytes that the kernel took, and returns how many of the handler's that completes. */
  long onSent(ByteQueue queue, int bytes);

  /** Any thread. Returns how many of the handler's bytes it has taken and not sent. */
  long carriedBytes();

  /** Any thread. Returns the memory that it holds for the wire. */
  long heldOutputBytes();

  /** Returns whether it has nothing to send; with {@code last}, not even its own end. */
  boolean isDrained(boolean last);

  // The end

  /** Returns whether it has told the peer of a failure, so that no reset has to. */
  boolean hasSentAlert();

  /** Frees its buffers: the socket has ended. */
  void discard();

  /**
   * Takes the socket's descriptor if the peer needs time to read an alert, and returns whether it
   * did. It then runs {@code onGone} when it has closed that.
   */
  boolean takeForLingering(Runnable onGone);

  /** The last call, in the close phase. It may run callbacks. */
  void settle(@Nullable Throwable cause);
}
