package io.pollux.web.internal;

import io.pollux.http.HttpException;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** The charsets that a form declares. Their faults are {@link HttpException}s. */
public final class Charsets {
  private Charsets() {}

  /** Returns the charset that a Content-Type declares, or null. */
  public static @Nullable Charset declaredBy(@Nullable String contentType) {
    String name = contentType == null ? null : Parameters.parse(contentType).get("charset");
    return name == null || name.isEmpty() ? null : named(name);
  }

  /** Returns the charset with this name. */
  public static Charset named(String name) {
    Charset charset = Charset.forName(name, null);
    if (charset == null) {
      throw new HttpException(415, "the form declares a charset that is unknown here");
    }
    return charset;
  }

  static boolean isKnown(String name) {
    return Charset.forName(name, null) != null;
  }

  /** Decodes text, and loses nothing in silence. */
  public static String decode(byte[] bytes, Charset charset) {
    try {
      return charset.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException _) {
      throw new HttpException(400, "the form has text that is not " + charset);
    }
  }
}
