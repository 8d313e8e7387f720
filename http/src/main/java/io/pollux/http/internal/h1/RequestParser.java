package io.pollux.http.internal.h1;

import static java.util.Objects.requireNonNull;

import io.pollux.core.Input;
import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Field;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Limits;
import io.pollux.http.internal.Percent;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.Syntax;
import java.util.Arrays;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads and checks the heads of requests: RFC 9112, sections 2 to 6. It does no I/O. */
final class RequestParser {
  /** Section 2.2 asks for one empty line to be ignored; there must be some bound. */
  private static final int LEADING_BYTES_MAX = 16;

  private static final String[] COMMON_METHODS = {"GET", "POST", "PUT", "HEAD", "DELETE"};
  private static final Pattern ABSOLUTE = Pattern.compile("(?i)https?://([^/?]+)(.*)");
  private static final Pattern HOST_AND_PORT = Pattern.compile(".+:\\d{1,5}");

  private final Limits limits;
  private final HeadReader heads;
  private int leadingBytes;

  /**
   * A head, and what it says that only HTTP/1 cares for.
   *
   * @param body null if it has none
   * @param closes whether no request may follow it
   */
  record Parsed(
      RequestHead head,
      @Nullable BodyDecoder body,
      boolean http10,
      boolean closes,
      boolean expectsContinue) {}

  RequestParser(Limits limits) {
    this.limits = limits;
    heads = new HeadReader(limits.maxLineBytes(), limits.maxHeadBytes(), false);
  }

  /** Returns whether some of a head has been seen. */
  boolean hasBegun() {
    return heads.hasBegun();
  }

  /** Returns null if more has to arrive. */
  @Nullable Parsed parse(Input input) throws BadMessage {
    byte[] lines = heads.hasBegun() || findStart(input) ? heads.readRequest(input) : null;
    try {
      return lines == null ? null : parse(lines);
    } catch (BadMessage malformed) {
      HeadReader.requireCrlf(requireNonNull(lines));
      throw malformed;
    }
  }

  /** Skips empty lines, and returns whether a request begins. */
  private boolean findStart(Input input) throws BadMessage {
    for (; input.available() > 0; input.skip(1)) {
      byte first = input.peekByte(0);
      if (Syntax.is(Syntax.TOKEN, first)) {
        leadingBytes = 0;
        return true;
      }
      if ((first != '\r' && first != '\n') || ++leadingBytes > LEADING_BYTES_MAX) {
        throw new BadMessage("this is not HTTP/1.1; if it is TLS, the port does not speak it");
      }
    }
    return false;
  }

  private Parsed parse(byte[] head) throws BadMessage {
    int methodEnd = Syntax.skip(Syntax.TOKEN, head, 0);
    int asciiEnd = Syntax.skip(Syntax.TARGET, head, methodEnd + 1);
    int targetEnd = Syntax.skip(Syntax.TARGET | Syntax.NOT_ASCII, head, asciiEnd);
    if (methodEnd == 0
        || head[methodEnd] != ' '
        || targetEnd == methodEnd + 1
        || head[targetEnd] != ' ') {
      throw new BadMessage(
          "the request line is not a method, a target and a version, one space apart");
    }
    boolean http10 = FieldParser.isHttp10(head, targetEnd + 1);
    if (head[targetEnd + 9] != '\r' || head[targetEnd + 10] != '\n') {
      throw new BadMessage("the request line goes on after its version");
    }
    String method = method(head, methodEnd);
    // curl sends a query as it was typed, in UTF-8.
    String target =
        asciiEnd == targetEnd
            ? Syntax.text(head, methodEnd + 1, targetEnd)
            : Percent.encodeUnprintable(Arrays.copyOfRange(head, methodEnd + 1, targetEnd));
    FieldParser fields = new FieldParser(head, targetEnd + 11);
    fields.checkFraming(http10);
    if (fields.hosts != fields.validHosts || fields.hosts > 1 || (fields.hosts == 0 && !http10)) {
      throw new BadMessage("a request needs exactly one valid Host");
    }
    long length = fields.chunked ? Fields.UNKNOWN_LENGTH : Math.max(0, fields.contentLength);
    RequestHead request = new RequestHead(method, target, fields.headers.fromClient(), length);
    boolean connects = method.equals("CONNECT");
    if (connects) {
      checkConnect(request);
    } else if (target.charAt(0) != '/' && !(target.equals("*") && method.equals("OPTIONS"))) {
      request = withoutAbsoluteTarget(request);
    }
    return new Parsed(
        request,
        request.hasBody() ? new BodyDecoder(length, fields, limits, false) : null,
        http10,
        // What follows a refused CONNECT may be meant for the tunnel, and is no request.
        fields.closes(http10) || connects,
        !http10 && request.expectsContinue());
  }

  private static String method(byte[] head, int end) {
    for (String common : COMMON_METHODS) {
      int same = 0;
      while (same < common.length() && head[same] == common.charAt(same)) {
        same++;
      }
      if (same == common.length() && same == end) {
        return common;
      }
    }
    return Syntax.text(head, 0, end);
  }

  private static void checkConnect(RequestHead head) throws BadMessage {
    if (!Syntax.isAll(Syntax.AUTHORITY, head.target())
        || !HOST_AND_PORT.matcher(head.target()).matches()
        || head.hasBody()) {
      throw new BadMessage("CONNECT takes a host and port, and no body");
    }
  }

  /** Its authority overrides Host: section 3.2.2. */
  private static RequestHead withoutAbsoluteTarget(RequestHead head) throws BadMessage {
    Matcher url = ABSOLUTE.matcher(head.target());
    if (!url.matches() || !Syntax.isAll(Syntax.AUTHORITY, url.group(1))) {
      throw new BadMessage("the target is neither a path nor an http URL");
    }
    return new RequestHead(
        head.method(),
        url.group(2).startsWith("/") ? url.group(2) : "/" + url.group(2),
        head.fields().with(Field.HOST.title, url.group(1)),
        head.length());
  }
}
