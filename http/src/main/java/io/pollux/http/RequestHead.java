package io.pollux.http;

import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Syntax;
import io.pollux.scheduler.Peer;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The checked head of a request: RFC 9112, sections 3 to 6. */
final class RequestHead {
  private static final String[] COMMON_METHODS = {"GET", "POST", "PUT", "HEAD", "DELETE"};
  private static final Pattern ABSOLUTE = Pattern.compile("(?i)https?://([^/?]+)(.*)");
  private static final Pattern HOST_AND_PORT = Pattern.compile(".+:\\d{1,5}");

  final String method;
  final boolean http10;
  final FieldParser fields;
  final boolean expectsContinue;
  String target;
  Headers headers;

  RequestHead(byte[] head) throws BadMessage {
    int methodEnd = Syntax.skip(Syntax.TOKEN, head, 0);
    int targetEnd = Syntax.skip(Syntax.TARGET, head, methodEnd + 1);
    if (methodEnd == 0
        || head[methodEnd] != ' '
        || targetEnd == methodEnd + 1
        || head[targetEnd] != ' ') {
      throw new BadMessage(
          "the request line is not a method, a target in ASCII and a version, one space apart");
    }
    http10 = FieldParser.isHttp10(head, targetEnd + 1);
    if (head[targetEnd + 9] != '\r' || head[targetEnd + 10] != '\n') {
      throw new BadMessage("the request line goes on after its version");
    }
    method = method(head, methodEnd);
    target = Syntax.text(head, methodEnd + 1, targetEnd);
    fields = new FieldParser(head, targetEnd + 11);
    headers = fields.headers;
    fields.checkFraming(http10);
    if (fields.hosts != fields.validHosts || fields.hosts > 1 || (fields.hosts == 0 && !http10)) {
      throw new BadMessage("a request needs exactly one valid Host");
    }
    if (method.equals("CONNECT")) {
      checkConnect();
    } else if (target.charAt(0) != '/' && !(target.equals("*") && method.equals("OPTIONS"))) {
      takeAbsoluteTarget();
    }
    expectsContinue = headers.has(Field.EXPECT) && !http10 && checkExpectation();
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

  private void checkConnect() throws BadMessage {
    if (!Syntax.isAll(Syntax.AUTHORITY, target)
        || !HOST_AND_PORT.matcher(target).matches()
        || hasBody()) {
      throw new BadMessage("CONNECT takes a host and port, and no body");
    }
  }

  /** Its authority overrides Host: section 3.2.2. */
  private void takeAbsoluteTarget() throws BadMessage {
    Matcher url = ABSOLUTE.matcher(target);
    if (!url.matches() || !Syntax.isAll(Syntax.AUTHORITY, url.group(1))) {
      throw new BadMessage("the target is neither a path nor an http URL");
    }
    headers = headers.with(Field.HOST.title, url.group(1));
    target = url.group(2).startsWith("/") ? url.group(2) : "/" + url.group(2);
  }

  private boolean checkExpectation() throws BadMessage {
    List<String> expectations = headers.items(Field.EXPECT.title);
    if (!expectations.stream().allMatch("100-continue"::equalsIgnoreCase)) {
      throw new BadMessage(417, "the only expectation that is supported is 100-continue");
    }
    return !expectations.isEmpty();
  }

  boolean hasBody() {
    return fields.chunked || fields.contentLength > 0;
  }

  /**
   * What follows a refused CONNECT may be meant for the tunnel, and must not be read as a request.
   */
  boolean closes() {
    return fields.closes(http10) || method.equals("CONNECT");
  }

  Request toRequest(Body body, @Nullable Peer<?> peer) {
    return new Request(method, target, null, headers, body, peer, Map.of());
  }
}
