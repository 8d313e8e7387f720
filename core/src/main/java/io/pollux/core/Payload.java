package io.pollux.core;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Immutable bytes that any number of connections can queue without a copy each, as for a broadcast.
 * Safe for any thread, and freed by the garbage collector.
 *
 * @see Connection#write(Payload)
 */
public final class Payload {
  final byte[] bytes;

  /** Takes the bytes. */
  Payload(byte[] bytes) {
    this.bytes = bytes;
  }

  /** Returns a payload with a copy of {@code bytes}. */
  public static Payload of(byte[] bytes) {
    return new Payload(bytes.clone());
  }

  /** Returns a payload with {@code text} as UTF-8. */
  public static Payload of(String text) {
    return new Payload(text.getBytes(UTF_8));
  }

  /** Returns a payload with a copy of what {@code output} holds. */
  public static Payload of(Output output) {
    return new Payload(output.toByteArray());
  }

  /** Returns the number of bytes. */
  public int size() {
    return bytes.length;
  }

  /** Returns a copy of the bytes. */
  public byte[] toByteArray() {
    return bytes.clone();
  }
}
