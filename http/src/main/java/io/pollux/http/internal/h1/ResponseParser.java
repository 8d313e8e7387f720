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
   * A head, and what it says that only HTTP/1 cares for.
   *
   * @param closes whether no request may follow it
   */
  record Parsed(ResponseHead head, BodyDecoder body, boolean closes) {}

  ResponseParser(Limits limits) {
    this.limits = limits;
    heads = new HeadReader(Integer.MAX_VALUE, limits.maxHeadBytes(), true);
  }

  /** Returns the next response to a request with this method, or null if more has to arrive. */
  @Nullable Parsed parse(String method, Input input) throws BadMessage {
    byte[] lines = heads.read(input);
    if (lines == null) {
      return null;
    }
    if (!heads.sawBareLf()) {
      try {
        return parse(method, lines);
      } catch (BadMessage _) {
        // Few servers are sloppy, so only their heads are cleaned.
      }
    }
    return parse(method, SloppyLines.cleanHead(lines));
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
    if (status < Status.MIN) {
      throw new BadMessage("there is no status " + status);
    }

    FieldParser fields = new FieldParser(head, lineEnd + 2);
    long length = 0;
    if (!Status.isBodiless(method, status)) {
      fields.checkFraming(http10);
      length = fields.contentLength;
    }
    return new Parsed(
        new ResponseHead(status, fields.headers, length),
        new BodyDecoder(length, fields, limits, true),
        fields.closes(http10));
  }
}
