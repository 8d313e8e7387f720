package io.pollux.http;

import io.pollux.http.internal.Syntax;

/** The header fields that Pollux itself reads or writes. */
enum Field {
  HOST("Host"),
  DATE("Date"),
  EXPECT("Expect"),
  UPGRADE("Upgrade"),
  CONNECTION("Connection"),
  CONTENT_LENGTH("Content-Length"),
  TRANSFER_ENCODING("Transfer-Encoding"),
  OTHER("");

  private static final Field[] ALL = values();

  final String title;

  @SuppressWarnings("EnumOrdinal") // the bits never leave the process
  final int bit = 1 << ordinal();

  Field(String title) {
    this.title = title;
  }

  static Field named(byte[] bytes, int start, int end) {
    for (Field field : ALL) {
      if (Syntax.spells(bytes, start, end, field.title)) {
        return field;
      }
    }
    return OTHER;
  }
}
