package io.pollux.web.internal;

import static io.pollux.web.internal.FormParser.HEAD_BYTES_MAX;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.http.HttpException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Cuts a multipart body at its boundaries: RFC 2046, section 5.1.1. */
final class MultipartParser implements Source {
  private static final String CRLF = "\r\n";

  private final Lookahead input;

  /** It has no CR, so looking for it after each CR takes linear time. */
  private final String dashBoundary;

  private boolean begun;

  /** Whether the part has no content, nor the line break that would follow it. */
  private boolean bare;

  private boolean ended;
  private int headBytes;

  MultipartParser(String contentType, Source body) {
    String boundary = Parameters.parse(contentType).getOrDefault("boundary", "");
    if (!boundary.matches("[ -~]{1,70}")) {
      throw new HttpException(400, "a multipart form needs a boundary of 1 to 70 ASCII characters");
    }
    input = new Lookahead(body);
    dashBoundary = "--" + boundary;
  }

  /**
   * Call this once the last part has been read to its end. Returns the next one's fields by their
   * names in lower case, with a character for each byte; or null if no other follows.
   */
  @Nullable Map<String, String> nextHead() throws IOException {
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
    Map<String, String> head = readHead();
    bare = isBoundaryAt(0);
    return head;
  }

  private Map<String, String> readHead() throws IOException {
    List<String> lines = new ArrayList<>();
    for (String line = readLine(); !line.isEmpty(); line = readLine()) {
      // A mail library folds a long field: RFC 5322, section 2.2.3.
      boolean goesOn = !lines.isEmpty() && (line.startsWith(" ") || line.startsWith("\t"));
      lines.add(goesOn ? lines.removeLast() + " " + line.trim() : line);
    }
    Map<String, String> fields = new HashMap<>();
    for (String line : lines) {
      String[] parts = line.split(":", 2);
      if (parts.length < 2) {
        throw new HttpException(400, "a part of the form has a header with no colon");
      }
      fields.putIfAbsent(parts[0].trim().toLowerCase(Locale.ROOT), parts[1].trim());
    }
    return fields;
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
    return line.toString(ISO_8859_1);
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
