package io.pollux.http.internal.websocket;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Connection;
import io.pollux.core.Output;
import io.pollux.scheduler.internal.LoopContext;
import java.security.SecureRandom;
import org.jspecify.annotations.Nullable;

/**
 * Sends one socket's frames, from any thread. Its lock keeps them in the order in which they were
 * compressed, and keeps any from following the Close.
 */
public final class FrameWriter {
  private final Connection connection;
  private final LoopContext context;
  private final boolean masks;
  private final @Nullable MessageDeflate deflate;
  private volatile boolean closed;

  /** RFC 6455, section 10.3: whoever gives a client its messages must not foresee the masks. */
  private static final class Masks {
    static final SecureRandom SOURCE = new SecureRandom();
  }

  FrameWriter(
      Connection connection, LoopContext context, boolean masks, @Nullable MessageDeflate deflate) {
    this.connection = connection;
    this.context = context;
    this.masks = masks;
    this.deflate = deflate;
  }

  public boolean isClosed() {
    return closed;
  }

  /** Copies the payload. Returns false if it will not be sent. */
  public synchronized boolean send(int opcode, byte[] payload) {
    if (closed) {
      return false;
    }
    boolean compress =
        deflate != null
            && opcode < Frames.CLOSE
            && payload.length >= MessageDeflate.MESSAGE_BYTES_MIN;
    int kind = compress ? opcode | Frames.COMPRESSED : opcode;
    byte[] bytes = compress ? requireNonNull(deflate).compress(payload) : payload;
    boolean onLoop = context.loop.inLoop();
    Output output = onLoop ? context.output() : new Output();
    var _ =
        masks
            ? Frames.writeMasked(kind, bytes, Masks.SOURCE.nextInt(), output)
            : Frames.write(kind, bytes, output);
    return onLoop ? context.send(connection) : connection.write(output);
  }

  /**
   * Where a context is kept, a frame that was compressed apart would put the peer's window out of
   * step. A plain one never enters it.
   */
  public synchronized boolean send(SharedMessage message) {
    if (masks) {
      return send(message.opcode, message.payload);
    }
    boolean compress =
        deflate != null
            && !deflate.keepsOwnContext
            && message.payload.length >= MessageDeflate.MESSAGE_BYTES_MIN;
    return !closed && connection.write(message.frame(compress));
  }

  /** Returns false if one has been sent before. */
  synchronized boolean sendClose(int code, String reason) {
    boolean first = !closed;
    send(Frames.CLOSE, Frames.closePayload(code, reason));
    closed = true;
    return first;
  }

  /** On the loop, which is also where messages are inflated. */
  synchronized void release() {
    closed = true;
    if (deflate != null) {
      deflate.close();
    }
  }
}
