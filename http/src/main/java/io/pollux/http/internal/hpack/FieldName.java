package io.pollux.http.internal.hpack;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.pollux.http.internal.Field;
import java.util.Set;

/**
 * What is known of a field by its name.
 *
 * @param index of its first entry in the static table; zero if it has none
 * @param bit that of its {@link Field}
 */
record FieldName(String text, int index, Role role, Indexing indexing, int bit) {
  static final FieldName UNKNOWN = new FieldName("", 0, Role.OTHER, Indexing.NO, 0);

  /**
   * Only these enter the table. It is shared by all the requests that a proxy sends, and a secret
   * in there could be guessed from their sizes: RFC 7541, section 7.1.
   */
  static final Set<String> INDEXED =
      Set.of(
          """
      :authority :method :status accept accept-encoding accept-language accept-ranges \
      access-control-allow-origin cache-control content-encoding content-language content-type date \
      grpc-accept-encoding grpc-encoding grpc-status server strict-transport-security te user-agent \
      vary via x-content-type-options x-forwarded-host x-forwarded-proto x-frame-options\
      """
              .split(" "));

  static final Set<String> CONNECTION_SPECIFIC =
      Set.of("connection", "keep-alive", "proxy-connection", "transfer-encoding", "upgrade");

  private static final Set<String> SECRET =
      Set.of("authorization", "proxy-authorization", "cookie", "set-cookie");

  /** What HTTP/2 makes of a field. */
  enum Role {
    METHOD,
    SCHEME,
    AUTHORITY,
    PATH,
    STATUS,
    HOST,
    CONTENT_LENGTH,
    COOKIE,
    TE,
    CONNECTION_SPECIFIC,
    OTHER
  }

  /** The three kinds of literal: RFC 7541, section 6.2. */
  enum Indexing {
    YES(0x40, 6),
    NO(0x00, 4),
    NEVER(0x10, 4);

    final int pattern;
    final int prefixBits;

    Indexing(int pattern, int prefixBits) {
      this.pattern = pattern;
      this.prefixBits = prefixBits;
    }
  }

  static FieldName of(String text, int index) {
    Role role =
        switch (text) {
          case ":method" -> Role.METHOD;
          case ":scheme" -> Role.SCHEME;
          case ":authority" -> Role.AUTHORITY;
          case ":path" -> Role.PATH;
          case ":status" -> Role.STATUS;
          case "host" -> Role.HOST;
          case "content-length" -> Role.CONTENT_LENGTH;
          case "cookie" -> Role.COOKIE;
          case "te" -> Role.TE;
          default -> CONNECTION_SPECIFIC.contains(text) ? Role.CONNECTION_SPECIFIC : Role.OTHER;
        };
    Indexing indexing =
        INDEXED.contains(text)
            ? Indexing.YES
            : SECRET.contains(text) ? Indexing.NEVER : Indexing.NO;
    return new FieldName(
        text, index, role, indexing, Field.named(text.getBytes(US_ASCII), 0, text.length()).bit);
  }
}
