package io.pollux.web.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.http.HttpException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.Locale;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts a body into parts. Its faults are {@link HttpException}s. */
public sealed interface FormParser permits MultipartParser, UrlencodedParser {
  /** The most that may come before a part's content. */
  int HEAD_BYTES_MAX = 8192;

  /** What is known of a part before its content. */
  record Head(String name, @Nullable String fileName, @Nullable String contentType) {}

  /** Returns the parser for a body of this type. */
  static FormParser of(String contentType, Supplier<InputStream> body) {
    return switch (contentType.split(";", 2)[0].trim().toLowerCase(Locale.ROOT)) {
      case "application/x-www-form-urlencoded" -> new UrlencodedParser(new Lookahead(body.get()));
      case "multipart/form-data" ->
          new MultipartParser(
              Parameters.parse(contentType).getOrDefault("boundary", ""),
              new Lookahead(body.get()));
      default ->
          throw new HttpException(
              415, "a form is application/x-www-form-urlencoded or multipart/form-data");
    };
  }

  /** Decodes UTF-8, and loses nothing in silence. */
  static String text(byte[] bytes) {
    try {
      return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
    } catch (CharacterCodingException _) {
      throw new HttpException(400, "the form has text that is not UTF-8");
    }
  }

  /** Call this once the last part has been read to its end. Returns null if no other follows. */
  @Nullable Head nextHead() throws IOException;

  /** Reads at least one byte of the current part, or returns -1 at its end. */
  int read(byte[] target, int offset, int length) throws IOException;
}
