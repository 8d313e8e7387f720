package io.pollux.core.internal.tls.keys;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** One value in ASN.1's distinguished encoding (X.690), for which the JDK exports no reader. */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared
record Der(int tag, byte[] content) {
  static final int INTEGER = 0x02;
  static final int OCTET_STRING = 0x04;
  static final int SEQUENCE = 0x30;

  /** Reads a sequence that takes up all of {@code bytes}. */
  static Der sequence(byte[] bytes) throws IOException {
    List<Der> values = split(bytes);
    if (values.size() != 1 || values.getFirst().tag != SEQUENCE) {
      throw new IOException("it is not one ASN.1 sequence");
    }
    return values.getFirst();
  }

  static Der of(int tag, Der... parts) {
    ByteArrayOutputStream content = new ByteArrayOutputStream();
    Stream.of(parts).map(Der::encoded).forEach(content::writeBytes);
    return new Der(tag, content.toByteArray());
  }

  List<Der> parts() throws IOException {
    return split(content);
  }

  Der part(int index) throws IOException {
    List<Der> parts = parts();
    if (index >= parts.size()) {
      throw new IOException("an ASN.1 sequence is too short");
    }
    return parts.get(index);
  }

  BigInteger number() {
    return new BigInteger(1, content);
  }

  /** Returns an object identifier in its dotted form. */
  String identifier() {
    StringBuilder text = new StringBuilder();
    long arc = 0;
    for (byte next : content) {
      arc = (arc << 7) | (next & 0x7f);
      if (next >= 0) {
        text.append(text.isEmpty() ? (arc / 40) + "." + (arc % 40) : "." + arc);
        arc = 0;
      }
    }
    return text.toString();
  }

  byte[] encoded() {
    ByteArrayOutputStream value = new ByteArrayOutputStream();
    value.write(tag);
    int length = content.length;
    int lengthBytes = Math.ceilDiv(Integer.SIZE - Integer.numberOfLeadingZeros(length), Byte.SIZE);
    if (length >= 0x80) {
      value.write(0x80 | lengthBytes);
    }
    for (int i = Math.max(0, lengthBytes - 1); i >= 0; i--) {
      value.write(length >> (i * Byte.SIZE));
    }
    value.writeBytes(content);
    return value.toByteArray();
  }

  private static List<Der> split(byte[] bytes) throws IOException {
    List<Der> values = new ArrayList<>();
    ByteBuffer rest = ByteBuffer.wrap(bytes);
    try {
      while (rest.hasRemaining()) {
        int tag = rest.get() & 0xff;
        int length = rest.get();
        if (length < 0) {
          length = new BigInteger(1, take(rest, length & 0x7f)).intValueExact();
        }
        values.add(new Der(tag, take(rest, length)));
      }
    } catch (BufferUnderflowException | ArithmeticException e) {
      throw new IOException("an ASN.1 value is cut off", e);
    }
    return values;
  }

  private static byte[] take(ByteBuffer buffer, int length) {
    if (length > buffer.remaining()) {
      throw new BufferUnderflowException(); // before a damaged length is allocated
    }
    byte[] bytes = new byte[length];
    buffer.get(bytes);
    return bytes;
  }
}
