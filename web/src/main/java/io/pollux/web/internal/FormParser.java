package io.pollux.web.internal;

import io.pollux.http.HttpException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Cuts a body into parts. Its faults are {@link HttpException}s. */
public sealed interface FormParser permits FormDataParser, UrlencodedParser {
  /** The most that may come before a part's content. */
  int HEAD_BYTES_MAX = 8192;

  /**
   * What is known of a part before its content. Each character of a name is one byte, since the
   * form may name its charset only later.
   *
   * @param fileNameCharset null unless the file's name declares one of its own
   */
  record Head(
      String name,
      @Nullable String fileName,
      @Nullable Charset fileNameCharset,
      @Nullable String contentType) {}

  /** Returns the parser for a body of this type. */
  static FormParser of(String contentType, Supplier<InputStream> body) {
    return switch (Parameters.subject(contentType)) {
      case "application/x-www-form-urlencoded" ->
          new UrlencodedParser(new Lookahead(body.get()::read));
      case "multipart/form-data" ->
          new FormDataParser(new MultipartParser(contentType, body.get()::read));
      default ->
          throw new HttpException(
              415, "a form is application/x-www-form-urlencoded or multipart/form-data");
    };
  }

  /** Call this once the last part has been read to its end. Returns null if no other follows. */
  @Nullable Head nextHead() throws IOException;

  /** Reads at least one byte of the current part, or returns -1 at its end. */
  int read(byte[] target, int offset, int length) throws IOException;
}
