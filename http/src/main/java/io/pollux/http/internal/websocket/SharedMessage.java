package io.pollux.http.internal.websocket;

import io.pollux.core.Output;
import io.pollux.core.Payload;
import org.jspecify.annotations.Nullable;

/** A message whose frames are made once, for any number of a server's sockets. For any thread. */
public final class SharedMessage {
  final int opcode;
  final byte[] payload;

  private volatile @Nullable Payload plain;
  private volatile @Nullable Payload compressed;

  /** Takes the payload. */
  public SharedMessage(int opcode, byte[] payload) {
    this.opcode = opcode;
    this.payload = payload;
  }

  /** Threads that race make equal frames. */
  Payload frame(boolean compress) {
    Payload frame = compress ? compressed : plain;
    if (frame == null && compress) {
      frame =
          Payload.of(
              Frames.write(
                  opcode | Frames.COMPRESSED, MessageDeflate.compressAlone(payload), new Output()));
      compressed = frame;
    } else if (frame == null) {
      frame = Payload.of(Frames.write(opcode, payload, new Output()));
      plain = frame;
    }
    return frame;
  }
}
