package io.pollux.http.internal.h1;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.ResponseHead;
import io.pollux.http.internal.Status;
import io.pollux.http.internal.Syntax;
import org.jspecify.annotations.Nullable;

/** Reads and checks the heads of responses: RFC 9112, sections 4 to 6. It does no I/O. */
final class ResponseParser {
  private static final int STATUS_START = "HTTP/1.1 ".length();
  private static final int STATUS_END = STATUS_START + 3;

  private final Limits limits;
  private final HeadReader heads;

  /**
   * A final head, and what it says that only HTTP/1 cares for.
   *
   * @param closes whether no request may follow it
   */
  record Parsed(ResponseHead head, BodyDecoder body, boolean closes) {}

  ResponseParser(Limits limits) {
    this.limits = limits;
    heads = new HeadReader(Integer.MAX_VALUE, limits.maxHeadBytes());
  }

  /** Returns the final response to a request with this method, or null if more has to arrive. */
  @Nullable Parsed parse(String method, Input input) throws BadMessage {
    for (byte[] lines = heads.read(input); lines != null; lines = heads.read(input)) {
      Parsed response = parse(method, lines);
      if (response.head.status() >= 200) {
        return response;
      }
    }
    return null;
  }

  private Parsed parse(String method, byte[] head) throws BadMessage {
    boolean http10 = FieldParser.isHttp10(head, 0);
    int lineEnd = Syntax.skipValue(head, 0);
    if (head[STATUS_START - 1] != ' '
        || Syntax.skip(Syntax.DIGIT, head, STATUS_START) != STATUS_END
        || (lineEnd > STATUS_END && head[STATUS_END] != ' ')
        || head[lineEnd] != '\r'
        || head[lineEnd + 1] != '\n') {
      throw new BadMessage("the status line is not a version, three digits and a phrase");
    }
    int status = Integer.parseInt(Syntax.text(head, STATUS_START, STATUS_END));
    if (status < Status.MIN || status > Status.MAX) {
      throw new BadMessage("there is no status " + status);
    }
    if (status == 101) {
      throw new BadMessage("the server switched protocols, which this client cannot follow");
    }
    unfold(head, lineEnd + 2);
    FieldParser fields = new FieldParser(head, lineEnd + 2);
    long length = 0;
    if (!Status.isBodiless(method, status)) {
      fields.checkFraming(http10);
      length = fields.contentLength;
    }
    return new Parsed(
        new ResponseHead(status, fields.headers, length),
        new BodyDecoder(length, fields.chunked, limits),
        fields.closes(http10));
  }

  /** A client must take a line that begins with a space as part of the one before: section 5.2. */
  private static void unfold(byte[] head, int start) {
    for (int at = start + 2; at < head.length; at++) {
      if (head[at - 1] == '\n' && Syntax.isSpace(head[at])) {
        head[at - 2] = ' ';
        head[at - 1] = ' ';
      }
    }
  }
}
