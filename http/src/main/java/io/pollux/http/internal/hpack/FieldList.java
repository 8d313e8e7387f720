package io.pollux.http.internal.hpack;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Field;
import io.pollux.http.internal.Fields;
import io.pollux.http.internal.Percent;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.ResponseHead;
import io.pollux.http.internal.Status;
import io.pollux.http.internal.Syntax;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The fields of one block, and the head or trailers that they make: RFC 9113, section 8. What is
 * malformed gives a {@link BadMessage} with 400, and what is only refused one with another status.
 */
public final class FieldList {
  static final byte[] NO_BYTES = {};
  private static final byte[] HOST = "host".getBytes(US_ASCII);

  private final int maxBytes;
  private HeaderField[] regular = new HeaderField[4];
  private int count;
  private @Nullable HeaderField method;
  private @Nullable HeaderField scheme;
  private @Nullable HeaderField authority;
  private @Nullable HeaderField path;
  private @Nullable HeaderField status;
  private @Nullable HeaderField host;
  private long contentLength = Fields.UNKNOWN_LENGTH;
  private int size;
  private int pseudoCount;
  private int cookies;

  /** Decoding goes on after a fault, or the table would fall out of step. */
  private @Nullable BadMessage fault;

  FieldList(int maxBytes) {
    this.maxBytes = maxBytes;
  }

  int size() {
    return size;
  }

  void add(HeaderField field) {
    size += field.size();
    try {
      if (fault == null) {
        check(field);
        take(field);
      }
    } catch (BadMessage found) {
      fault = found;
    }
  }

  private void check(HeaderField field) throws BadMessage {
    if (size > maxBytes) {
      throw new BadMessage(431, "the head is over maxHeadBytes (" + maxBytes + ")");
    }
    if (!field.valid) {
      throw new BadMessage(
          "a field has an unknown pseudo-header's name, or a character that it cannot hold");
    }
    if (field.isPseudo() && count > 0) {
      throw new BadMessage("a pseudo-header follows a regular field");
    }
  }

  private void take(HeaderField field) throws BadMessage {
    switch (field.name.role()) {
      case METHOD -> method = once(method, field);
      case SCHEME -> scheme = once(scheme, field);
      case AUTHORITY -> authority = once(authority, field);
      case PATH -> path = once(path, field);
      case STATUS -> status = once(status, field);
      case HOST -> host = once(host, field);
      case CONTENT_LENGTH ->
          contentLength =
              Fields.parseLength(contentLength, field.line, field.valueStart(), field.valueEnd());
      case COOKIE -> cookies++;
      case TE, CONNECTION_SPECIFIC -> {
        if (field.name.role() != FieldName.Role.TE || !field.value().equalsIgnoreCase("trailers")) {
          throw new BadMessage("HTTP/2 has no such field " + field.name.text());
        }
      }
      case OTHER -> {}
    }
    if (field.isPseudo()) {
      pseudoCount++;
      return;
    }
    if (count == regular.length) {
      regular = Arrays.copyOf(regular, 2 * count);
    }
    regular[count++] = field;
  }

  private static HeaderField once(@Nullable HeaderField earlier, HeaderField field)
      throws BadMessage {
    if (earlier != null) {
      throw new BadMessage("there is more than one " + field.name.text());
    }
    return field;
  }

  /** Returns what a Content-Length says, or {@link Fields#UNKNOWN_LENGTH}. */
  public long contentLength() {
    return contentLength;
  }

  public boolean isHead() {
    return method != null && method.value().equals("HEAD");
  }

  public boolean isConnect() {
    return fault == null
        && method != null
        && method.value().equals("CONNECT")
        && authority != null
        && pseudoCount == 2;
  }

  /** With {@code last}, no body follows. */
  public RequestHead asRequest(boolean last, int maxTargetBytes) throws BadMessage {
    requireSound();
    if (method == null || scheme == null || path == null || status != null) {
      throw new BadMessage("a request needs :method, :scheme and :path, and has no :status");
    }
    String verb = method.value();
    if (verb.isEmpty()
        || verb.equals("CONNECT")
        || !(scheme.value().equalsIgnoreCase("http") || scheme.value().equalsIgnoreCase("https"))) {
      throw new BadMessage("the method or the scheme is not that of an HTTP request");
    }
    String target = path.value();
    if (!target.startsWith("/") && !(target.equals("*") && verb.equals("OPTIONS"))) {
      throw new BadMessage("the target is not a path");
    }
    if (authority == null
        ? host == null
        : host != null && !host.value().equalsIgnoreCase(authority.value())) {
      throw new BadMessage("a request needs :authority or Host, and they cannot differ");
    }
    if (target.length() > maxTargetBytes) {
      throw new BadMessage(414, "the target is over maxLineBytes (" + maxTargetBytes + ")");
    }
    if (Syntax.skip(Syntax.TARGET, path.line, path.valueStart()) != path.valueEnd()) {
      target = Percent.encodeUnprintable(target.getBytes(ISO_8859_1));
    }
    return new RequestHead(
        verb, target, join(host == null ? authority : null).fromClient(), bodyLength(last));
  }

  /** With {@code last}, no body follows. */
  public ResponseHead asResponse(String requestMethod, boolean last) throws BadMessage {
    requireSound();
    if (status == null
        || pseudoCount > 1
        || status.value().length() != 3
        || !Syntax.isAll(Syntax.DIGIT, status.value())) {
      throw new BadMessage(
          "a response needs a :status of three digits, and no other pseudo-header");
    }
    int code = Integer.parseInt(status.value());
    if (code < Status.MIN || code == 101 || (code < 200 && last)) {
      throw new BadMessage("a response of HTTP/2 cannot end in the status " + code);
    }
    return new ResponseHead(
        code, join(null), Status.isBodiless(requestMethod, code) ? 0 : bodyLength(last));
  }

  public Fields asTrailers() throws BadMessage {
    requireSound();
    if (pseudoCount > 0) {
      throw new BadMessage("trailers cannot hold a pseudo-header");
    }
    return join(null).asTrailersAfter(Fields.NONE);
  }

  private void requireSound() throws BadMessage {
    if (fault != null) {
      throw fault;
    }
  }

  private long bodyLength(boolean last) throws BadMessage {
    if (last && contentLength > 0) {
      throw new BadMessage("a message has a Content-Length, and no body");
    }
    return last ? 0 : contentLength;
  }

  /** Returns the fields as HTTP/1.1 has them: with a Host, and with one line for all cookies. */
  private Fields join(@Nullable HeaderField asHost) {
    int length = asHost == null ? 0 : HOST.length + asHost.length - asHost.nameLength;
    for (int i = 0; i < count; i++) {
      length += regular[i].length;
    }
    byte[] lines = new byte[length];
    int end = 0;
    int bits = 0;
    if (asHost != null) {
      System.arraycopy(HOST, 0, lines, 0, HOST.length);
      end = copy(asHost, asHost.nameLength, lines, HOST.length);
      bits = Field.HOST.bit;
    }
    for (int i = 0; i < count; i++) {
      if (regular[i].name.role() != FieldName.Role.COOKIE) {
        end = copy(regular[i], 0, lines, end);
        bits |= regular[i].name.bit();
      }
    }
    return new Fields(lines, 0, cookies == 0 ? end : joinCookies(lines, end), bits);
  }

  private int joinCookies(byte[] lines, int start) {
    int end = start;
    for (int i = 0; i < count; i++) {
      HeaderField field = regular[i];
      // An empty one would leave a space at the end of the line.
      if (field.name.role() == FieldName.Role.COOKIE && field.valueStart() < field.valueEnd()) {
        if (end > start) {
          lines[end - 2] = ';'; // in place of the CRLF
          lines[end - 1] = ' ';
        }
        end = copy(field, end > start ? field.valueStart() : 0, lines, end);
      }
    }
    return end;
  }

  private static int copy(HeaderField field, int from, byte[] lines, int at) {
    System.arraycopy(field.line, from, lines, at, field.length - from);
    return at + field.length - from;
  }
}
