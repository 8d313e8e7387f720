package io.pollux.http;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.HandlerFactory;
import io.pollux.http.internal.Field;
import io.pollux.http.internal.Percent;
import io.pollux.http.internal.ResponseHead;
import io.pollux.http.internal.Status;
import java.net.URLEncoder;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * A response that a server is to send, or that a client has received. Immutable, apart from a
 * streamed body: each {@code with} method returns a changed copy.
 */
public final class Response extends Reply {
  private static final Headers PLAIN_TEXT = Headers.of("Content-Type", "text/plain; charset=utf-8");
  private static final Headers ERROR = PLAIN_TEXT.plus("X-Content-Type-Options", "nosniff");
  private static final Headers HTML = Headers.of("Content-Type", "text/html; charset=utf-8");
  private static final Headers JSON = Headers.of("Content-Type", "application/json");

  /** Who gets the connection after the head. */
  final @Nullable HandlerFactory successor;

  /** Set for an {@link #error}, for as long as it has its status and body, in whatever coding. */
  final @Nullable Supplier<HttpException> refusal;

  private final int status;
  private final Headers headers;
  private final Body body;

  Response(int status, Headers headers, Body body, @Nullable HandlerFactory successor) {
    this(status, headers, body, successor, null);
  }

  private Response(
      int status,
      Headers headers,
      Body body,
      @Nullable HandlerFactory successor,
      @Nullable Supplier<HttpException> refusal) {
    this.refusal = refusal;
    this.status = status;
    this.headers = headers;
    this.body = body.declaredBy(headers, false);
    this.successor = successor;
  }

  /** Returns a response with no header or body, and a status from 200 to 599. */
  public static Response of(int status) {
    return new Response(checked(status), Headers.NONE, Body.empty(), null);
  }

  /** Returns a 200 with plain text. */
  public static Response text(String text) {
    return new Response(200, PLAIN_TEXT, Body.of(text), null);
  }

  /** Returns a 200 with a page. Escape whatever it holds of users' text. */
  public static Response html(String page) {
    return new Response(200, HTML, Body.of(page), null);
  }

  /** Returns a 200 with text that is already JSON. */
  public static Response json(String json) {
    return new Response(200, JSON, Body.of(json), null);
  }

  /**
   * Returns a 101, after which the connection and its unread bytes go to {@code next}, on its loop.
   * It stays under the server's connection limit and drain. A request that has not asked for {@code
   * protocol} gets 426 instead.
   */
  public static Response upgrade(String protocol, HandlerFactory next) {
    return new Response(
        101, Headers.of("Upgrade", protocol), Body.empty(), requireNonNull(next, "next"));
  }

  /**
   * Returns a 200 for a CONNECT, after which the connection goes to {@code next} as for an {@link
   * #upgrade}.
   */
  public static Response tunnel(HandlerFactory next) {
    return new Response(200, Headers.NONE, Body.empty(), requireNonNull(next, "next"));
  }

  /** Returns a 303, which has a browser GET {@code location}, as after a form. */
  public static Response redirect(String location) {
    return redirect(303, location);
  }

  /**
   * Returns a redirect with a status from 300 to 399. Spaces, line breaks and what is not ASCII are
   * encoded in {@code location}.
   */
  public static Response redirect(int status, String location) {
    if (status / 100 != 3) {
      throw new IllegalArgumentException(
          "the status of a redirect is from 300 to 399, not " + status);
    }
    return of(status).withHeader("Location", Percent.encodeUnprintable(location.getBytes(UTF_8)));
  }

  static Response received(ResponseHead head, Body body) {
    return new Response(head.status(), Headers.of(head.fields()), body, null);
  }

  /**
   * Returns a line of plain text with the status, its phrase and any detail, as Pollux's own
   * refusals are. No browser takes it for a page, so the detail may quote a user. A {@linkplain
   * HttpHandler#recoveredBy recovery} hears of it as an {@link HttpException}.
   */
  public static Response error(int status, @Nullable String detail) {
    return error(
        status,
        detail,
        status < 400
            ? null
            : () -> new HttpException(status, requireNonNullElse(detail, Status.phrase(status))));
  }

  static Response error(
      int status, @Nullable String detail, @Nullable Supplier<HttpException> refusal) {
    String line =
        checked(status)
            + " "
            + Status.phrase(status)
            + (detail == null ? "" : ": " + detail)
            + "\n";
    return new Response(status, ERROR, Body.of(line), null, refusal);
  }

  private static int checked(int status) {
    if (status < 200 || status > Status.MAX) {
      throw new IllegalArgumentException("a status is from 200 to 599, not " + status);
    }
    return status;
  }

  /** Returns the status code. */
  public int status() {
    return status;
  }

  /** Returns the header fields. */
  public Headers headers() {
    return headers;
  }

  /** Returns the value of the first header with this name, or null. */
  public @Nullable String header(String name) {
    return headers.first(name);
  }

  /** Returns the body. It is not sent for HEAD, or with a status that has none. */
  public Body body() {
    return body;
  }

  /** Returns a copy with a status from 200 to 599. It neither upgrades nor tunnels. */
  public Response withStatus(int code) {
    return new Response(checked(code), headers, body, null);
  }

  /** Returns a copy with this header in place of any others of its name. */
  public Response withHeader(String name, String value) {
    return withHeaders(headers.with(name, value));
  }

  /**
   * Returns a copy with these headers in place of all. Pollux writes Content-Length and
   * Transfer-Encoding itself, and Date unless it is here. An upgrade keeps its Upgrade field.
   */
  public Response withHeaders(Headers fields) {
    String protocol = successor == null ? null : header(Field.UPGRADE.title);
    boolean losesProtocol = protocol != null && !fields.fields.has(Field.UPGRADE);
    return new Response(
        status,
        losesProtocol
            ? fields.plus(Field.UPGRADE.title, requireNonNull(protocol))
            : requireNonNull(fields, "fields"),
        body,
        successor,
        refusal);
  }

  /** Returns a copy that a browser saves under this name, which may be any text. */
  public Response asDownload(String fileName) {
    String encoded =
        URLEncoder.encode(fileName, UTF_8).replace("+", "%20").replace("*", "%2A"); // RFC 8187
    return withHeader(
        "Content-Disposition",
        "attachment; filename=\""
            + fileName.replaceAll("[^ -~]|[\"\\\\%]", "_")
            + "\"; filename*=UTF-8''"
            + encoded);
  }

  /**
   * Returns a copy with this body. An {@link #error} is then an ordinary response, unless it has
   * been given a Content-Encoding, which says that this is the same body in another coding.
   */
  public Response withBody(Body content) {
    boolean isRecoded = refusal != null && header("Content-Encoding") != null;
    return new Response(
        status, headers, requireNonNull(content, "content"), successor, isRecoded ? refusal : null);
  }

  @Override
  public Response map(UnaryOperator<Response> change) {
    try {
      return change.apply(this);
    } catch (RuntimeException | Error thrown) {
      body.close();
      throw thrown;
    }
  }

  /**
   * Returns about its size if it is one write after which its connection goes on, and else a huge
   * number.
   */
  int plainBytes() {
    byte[] inline = body.inline();
    return inline == null || successor != null || headers.fields.saysClose()
        ? Integer.MAX_VALUE
        : inline.length + headers.fields.size();
  }

  boolean sendsBodyTo(String method) {
    return successor == null
        && status != Status.RESET_CONTENT
        && !Status.isBodiless(method, status);
  }

  /** Returns the head that answers a request with this method. */
  ResponseHead headFor(String method) {
    return new ResponseHead(
        status,
        headers.fields,
        sendsBodyTo(method) ? body.declaredLength() : lengthOfOmittedBody(method));
  }

  /** HEAD may say how long the body of a GET would be, which a proxy knows only from the header. */
  private long lengthOfOmittedBody(String method) {
    if (status == Status.RESET_CONTENT) {
      return 0;
    }
    if (successor != null || Status.isBodiless("GET", status) || !method.equals("HEAD")) {
      return Body.UNKNOWN_LENGTH;
    }
    return body.equals(Body.empty()) ? headers.contentLength() : body.declaredLength();
  }

  /** Returns the status and its usual phrase. */
  @Override
  public String toString() {
    return (status + " " + Status.phrase(status)).trim();
  }
}
