package io.pollux.web.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.http.HttpException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.net.URLDecoder;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses {@code multipart/form-data}: RFC 7578, and RFC 2046, section 5.1.1. */
final class MultipartParser implements FormParser {
  private static final String CRLF = "\r\n";

  private final Lookahead input;

  /** It has no CR, so looking for it after each CR takes linear time. */
  private final String dashBoundary;

  private boolean begun;

  /** Whether the part has no content, nor the line break that would follow it. */
  private boolean bare;

  private boolean ended;
  private int headBytes;

  MultipartParser(String boundary, Lookahead input) {
    if (!boundary.matches("[ -~]{1,70}")) {
      throw new HttpException(400, "a multipart form needs a boundary of 1 to 70 ASCII characters");
    }
    this.input = input;
    dashBoundary = "--" + boundary;
  }

  @Override
  public @Nullable Head nextHead() throws IOException {
    if (ended) {
      return null;
    }
    headBytes = 0;
    if (begun && !bare) {
      input.skip(CRLF.length());
    }
    while (!begun && !isBoundaryAt(0)) {
      readLine(); // the preamble
    }
    begun = true;
    input.skip(dashBoundary.length());
    if (input.hasAt(0, "--")) {
      ended = true;
      // Reading to the end keeps the connection, but an endless epilogue is not worth it.
      for (int left = HEAD_BYTES_MAX; left > 0 && input.peek(0) >= 0; left--) {
        input.skip(1);
      }
      return null;
    }
    if (!readLine().isBlank()) {
      throw new HttpException(400, "a boundary of the form has text after it");
    }
    Head head = readHead();
    bare = isBoundaryAt(0);
    return head;
  }

  private Head readHead() throws IOException {
    Map<String, String> fields = new HashMap<>();
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      String[] parts = line.split(":", 2);
      if (parts.length < 2) {
        throw new HttpException(400, "a part of the form has a header with no colon");
      }
      fields.putIfAbsent(parts[0].trim().toLowerCase(Locale.ROOT), parts[1].trim());
    }
    Map<String, String> disposition =
        Parameters.parse(fields.getOrDefault("content-disposition", ""));
    String name = disposition.get("name");
    if (name == null) {
      throw new HttpException(400, "a part of the form has no name");
    }
    return new Head(unescape(name), fileNameOf(disposition), fields.get("content-type"));
  }

  /** RFC 7578 forbids the starred form, yet .NET and others send it. */
  private static @Nullable String fileNameOf(Map<String, String> disposition) {
    String[] starred = disposition.getOrDefault("filename*", "").split("'", 3);
    if (starred.length == 3 && starred[0].equalsIgnoreCase("UTF-8")) {
      try {
        // Byte for byte, since URLDecoder would replace what is not UTF-8.
        byte[] encoded = starred[2].replace("+", "%2B").getBytes(UTF_8);
        String bytes = URLDecoder.decode(new String(encoded, ISO_8859_1), ISO_8859_1);
        return FormParser.text(bytes.getBytes(ISO_8859_1));
      } catch (IllegalArgumentException _) {
        throw new HttpException(400, "a filename* of the form is not percent-encoded");
      }
    }
    String plain = disposition.get("filename");
    return plain == null ? null : unescape(plain);
  }

  private static String unescape(String name) {
    return name.replace("%22", "\"").replace("%0D", "\r").replace("%0A", "\n");
  }

  private String readLine() throws IOException {
    ByteArrayOutputStream line = new ByteArrayOutputStream();
    while (!input.hasAt(0, CRLF)) {
      requireMore();
      line.write(input.take());
      if (headBytes + line.size() > HEAD_BYTES_MAX) {
        break;
      }
    }
    headBytes += line.size() + CRLF.length();
    if (headBytes > HEAD_BYTES_MAX) {
      throw new HttpException(
          begun ? 413 : 400,
          begun ? "the head of a part is over 8 KiB" : "the form does not begin with its boundary");
    }
    input.skip(CRLF.length());
    return FormParser.text(line.toByteArray());
  }

  @Override
  public int read(byte[] target, int offset, int length) throws IOException {
    int count = 0;
    while (!bare && count < length && (count == 0 || input.isReady())) {
      requireMore();
      if (input.hasAt(0, CRLF) && isBoundaryAt(CRLF.length())) {
        break;
      }
      count += input.takeUntil('\r', target, offset + count, length - count);
    }
    return count == 0 ? -1 : count;
  }

  /** Content may begin a line with the boundary, if that goes on as no boundary would. */
  private boolean isBoundaryAt(int index) throws IOException {
    int after = index + dashBoundary.length();
    return input.hasAt(index, dashBoundary)
        && (input.hasAt(after, "--")
            || input.hasAt(after, CRLF)
            || input.hasAt(after, " ")
            || input.hasAt(after, "\t"));
  }

  private void requireMore() throws IOException {
    if (input.peek(0) < 0) {
      throw new HttpException(400, "the form ends before its last boundary");
    }
  }
}
