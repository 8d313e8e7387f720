package io.pollux.http.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * Percent-encoded UTF-8. Unlike the JDK's decoders, this refuses what is malformed rather than
 * replacing it.
 */
public final class Percent {
  private Percent() {}

  /** Returns the bytes as visible ASCII, encoding only those that are not. */
  public static String encodeUnprintable(byte[] bytes) {
    StringBuilder text = new StringBuilder(bytes.length);
    for (byte value : bytes) {
      if (value > ' ' && value != 127) {
        text.append((char) value);
      } else {
        HexFormat.of().withUpperCase().toHexDigits(text.append('%'), value);
      }
    }
    return text.toString();
  }

  /** Takes ASCII, and returns null if it is malformed. */
  public static @Nullable String decode(String text) {
    if (text.indexOf('%') < 0) {
      return text;
    }
    ByteBuffer bytes = ByteBuffer.allocate(text.length());
    try {
      for (int i = 0; i < text.length(); i += text.charAt(i) == '%' ? 3 : 1) {
        bytes.put(
            (byte)
                (text.charAt(i) == '%'
                    ? HexFormat.fromHexDigits(text, i + 1, i + 3)
                    : text.charAt(i)));
      }
      return UTF_8.newDecoder().decode(bytes.flip()).toString();
    } catch (IndexOutOfBoundsException | IllegalArgumentException | CharacterCodingException _) {
      return null;
    }
  }
}
