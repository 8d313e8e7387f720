package io.pollux.http;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.core.Output;

/** Ends the head of a request or a response with the field that frames its body. */
final class Framing {
  private static final byte[] CONTENT_LENGTH = "Content-Length: ".getBytes(US_ASCII);
  private static final byte[] CHUNKED = "Transfer-Encoding: chunked\r\n".getBytes(US_ASCII);
  private static final int CRLF = '\r' << 8 | '\n';

  private Framing() {}

  /** Also appends the body, if that is {@linkplain Body#inline small}. */
  static void endHead(Body body, boolean mayChunk, Output output) {
    long length = body.declaredLength();
    if (length == Body.UNKNOWN_LENGTH && mayChunk) {
      output.write(CHUNKED);
    }
    endHead(length, output);
    byte[] inline = body.inline();
    if (inline != null) {
      output.write(inline);
    }
  }

  static void endHead(long length, Output output) {
    if (length != Body.UNKNOWN_LENGTH) {
      output.write(CONTENT_LENGTH).writeDecimal(length).writeShort(CRLF);
    }
    output.writeShort(CRLF);
  }
}
