package io.pollux.http;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;

/** Short WebSocket frames for a {@link Wire}, on which each character is a byte. */
final class RawFrames {
  private static final String MASK = "mask";

  private RawFrames() {}

  static String plain(int first, String payload) {
    return "" + (char) first + (char) payload.length() + payload;
  }

  static String masked(int first, String payload) {
    StringBuilder frame =
        new StringBuilder()
            .append((char) first)
            .append((char) (0x80 | payload.length()))
            .append(MASK);
    for (int i = 0; i < payload.length(); i++) {
      frame.append((char) (payload.charAt(i) ^ MASK.charAt(i % 4)));
    }
    return frame.toString();
  }

  /** Returns the first byte in hex, a space and the payload of a server's frame. */
  static String readFrame(Wire wire) throws IOException {
    return Integer.toHexString(wire.in.read()) + " " + wire.read(wire.in.read());
  }

  static Wire expectClose(Wire wire, int code) throws IOException {
    assertThat(readFrame(wire)).startsWith("88 " + (char) (code >> 8) + (char) (code & 0xff));
    return wire;
  }
}
