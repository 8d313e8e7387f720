package io.pollux.http.internal.h1;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Field;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Syntax;
import java.util.List;
import java.util.Locale;

/**
 * Checks the field lines of one head, and notes what they say about its body and its connection.
 */
final class FieldParser {
  private static final byte[] KEEP_ALIVE = "keep-alive".getBytes(US_ASCII);

  final Fields headers;

  /** {@link Fields#UNKNOWN_LENGTH} without a Content-Length. */
  long contentLength = Fields.UNKNOWN_LENGTH;

  boolean chunked;
  int validHosts;
  int hosts;

  private boolean saysClose;
  private boolean saysKeepAlive;

  /** Parses from {@code start} to the empty line that {@code head} ends with. */
  FieldParser(byte[] head, int start) throws BadMessage {
    int end = head.length - 2;
    int fields = 0;
    for (int line = start; line < end; ) {
      int colon = Syntax.skipName(head, line);
      if (colon == line || head[colon] != ':') {
        throw new BadMessage("a header line does not begin with a name and a colon");
      }
      int lineEnd = Syntax.skipValue(head, colon + 1);
      if (head[lineEnd] != '\r' || head[lineEnd + 1] != '\n') {
        throw new BadMessage("a header's value holds a control character");
      }
      Field field = Field.named(head, line, colon);
      if (field != Field.OTHER) {
        fields |= field.bit;
        note(field, head, colon + 1, lineEnd);
      }
      line = lineEnd + 2;
    }
    headers = new Fields(head, start, end, fields);
  }

  private void note(Field field, byte[] head, int start, int end) throws BadMessage {
    while (start < end && Syntax.isSpace(head[start])) {
      start++;
    }
    while (start < end && Syntax.isSpace(head[end - 1])) {
      end--;
    }
    switch (field) {
      case HOST -> {
        hosts++;
        validHosts += Syntax.skip(Syntax.AUTHORITY, head, start) == end ? 1 : 0;
      }
      case CONTENT_LENGTH -> contentLength = Fields.parseLength(contentLength, head, start, end);
      case CONNECTION -> noteConnection(head, start, end);
      default -> {}
    }
  }

  private void noteConnection(byte[] head, int start, int end) {
    if (Syntax.spellsToken(head, start, end, KEEP_ALIVE)) {
      saysKeepAlive = true;
      return;
    }
    for (String option : Syntax.items(Syntax.text(head, start, end))) {
      saysClose |= option.equalsIgnoreCase("close");
      saysKeepAlive |= option.equalsIgnoreCase("keep-alive");
    }
  }

  /** Refuses framing that two parsers could read differently: RFC 9112, section 6. */
  void checkFraming(boolean http10) throws BadMessage {
    if (!headers.has(Field.TRANSFER_ENCODING)) {
      return;
    }
    if (http10 || headers.has(Field.CONTENT_LENGTH)) {
      throw new BadMessage(
          "Transfer-Encoding cannot go with " + (http10 ? "HTTP/1.0" : "Content-Length"));
    }
    List<String> codings =
        List.of(
            String.join(",", headers.all(Field.TRANSFER_ENCODING.title))
                .toLowerCase(Locale.ROOT)
                .split("[ \t]?,[ \t]?", -1));
    if (codings.contains("") || codings.indexOf("chunked") != codings.size() - 1) {
      throw new BadMessage("Transfer-Encoding must end in chunked, and name it once");
    }
    if (codings.size() > 1) {
      throw new BadMessage(501, "the only transfer coding that is supported is chunked");
    }
    chunked = true;
  }

  boolean closes(boolean http10) {
    return saysClose || (http10 && !saysKeepAlive);
  }

  /**
   * Checks the eight bytes at {@code at}, and returns whether they name HTTP/1.0 or a later HTTP/1.
   */
  static boolean isHttp10(byte[] head, int at) throws BadMessage {
    if (head.length < at + 10
        || head[at] != 'H'
        || head[at + 1] != 'T'
        || head[at + 2] != 'T'
        || head[at + 3] != 'P'
        || head[at + 4] != '/'
        || !Syntax.is(Syntax.DIGIT, head[at + 5])
        || head[at + 6] != '.'
        || !Syntax.is(Syntax.DIGIT, head[at + 7])) {
      throw new BadMessage("the first line names no version of HTTP");
    }
    if (head[at + 5] != '1') {
      throw new BadMessage(505, "only HTTP/1.1 and HTTP/1.0 are supported");
    }
    return head[at + 7] == '0';
  }
}
