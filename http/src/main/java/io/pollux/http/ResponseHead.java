package io.pollux.http;

import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Status;
import io.pollux.http.internal.Syntax;

/** The checked head of a response: RFC 9112, sections 4 to 6. */
final class ResponseHead {
  private static final int STATUS_START = "HTTP/1.1 ".length();
  private static final int STATUS_END = STATUS_START + 3;

  final int status;
  final boolean http10;
  final FieldParser fields;

  /** Takes {@code head}. */
  ResponseHead(byte[] head) throws BadMessage {
    http10 = FieldParser.isHttp10(head, 0);
    int lineEnd = Syntax.skipValue(head, 0);
    if (head[STATUS_START - 1] != ' '
        || Syntax.skip(Syntax.DIGIT, head, STATUS_START) != STATUS_END
        || (lineEnd > STATUS_END && head[STATUS_END] != ' ')
        || head[lineEnd] != '\r'
        || head[lineEnd + 1] != '\n') {
      throw new BadMessage("the status line is not a version, three digits and a phrase");
    }
    status = Integer.parseInt(Syntax.text(head, STATUS_START, STATUS_END));
    if (status < Status.MIN || status > Status.MAX) {
      throw new BadMessage("there is no status " + status);
    }
    unfold(head, lineEnd + 2);
    fields = new FieldParser(head, lineEnd + 2);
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

  Response toResponse(Body body) {
    return new Response(status, fields.headers, body, null);
  }
}
