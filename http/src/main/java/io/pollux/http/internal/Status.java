package io.pollux.http.internal;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Status codes and their registered phrases. */
public final class Status {
  public static final int MIN = 100;
  public static final int MAX = 599;

  /** Some servers make up a higher one, which a client reads and a proxy passes on. */
  public static final int THREE_DIGITS_MAX = 999;

  public static final int UNAVAILABLE = 503;

  /** It must have no content, and yet is framed as if it could: RFC 9110, section 15.3.6. */
  public static final int RESET_CONTENT = 205;

  private static final Map<Integer, String> PHRASES =
      Stream.of(
              """
      100 Continue,101 Switching Protocols,103 Early Hints,\
      200 OK,201 Created,202 Accepted,203 Non-Authoritative Information,204 No Content,\
      205 Reset Content,206 Partial Content,\
      300 Multiple Choices,301 Moved Permanently,302 Found,303 See Other,304 Not Modified,\
      307 Temporary Redirect,308 Permanent Redirect,\
      400 Bad Request,401 Unauthorized,402 Payment Required,403 Forbidden,404 Not Found,\
      405 Method Not Allowed,406 Not Acceptable,407 Proxy Authentication Required,\
      408 Request Timeout,409 Conflict,410 Gone,411 Length Required,412 Precondition Failed,\
      413 Content Too Large,414 URI Too Long,415 Unsupported Media Type,416 Range Not Satisfiable,\
      417 Expectation Failed,421 Misdirected Request,422 Unprocessable Content,426 Upgrade Required,\
      428 Precondition Required,429 Too Many Requests,431 Request Header Fields Too Large,\
      500 Internal Server Error,501 Not Implemented,502 Bad Gateway,503 Service Unavailable,\
      504 Gateway Timeout,505 HTTP Version Not Supported\
      """
                  .split(","))
          .collect(
              Collectors.toMap(it -> Integer.valueOf(it.substring(0, 3)), it -> it.substring(4)));

  private Status() {}

  public static String phrase(int status) {
    return PHRASES.getOrDefault(status, "");
  }

  /**
   * Returns whether a response ends with its head, whatever its fields say: RFC 9112, section 6.3.
   */
  public static boolean isBodiless(String method, int status) {
    return status < 200
        || status == 204
        || status == 304
        || method.equals("HEAD")
        || isTunnel(method, status);
  }

  public static boolean isTunnel(String method, int status) {
    return status / 100 == 2 && method.equals("CONNECT");
  }
}
