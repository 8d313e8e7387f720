package io.pollux.http.internal.hpack;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNullElse;

import io.pollux.http.internal.Syntax;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The table of RFC 7541, appendix A, and a look-up of the names that Pollux knows. */
final class StaticTable {
  private static final List<String> ENTRIES =
      List.of(
          """
      :authority;:method=GET;:method=POST;:path=/;:path=/index.html;:scheme=http;:scheme=https;\
      :status=200;:status=204;:status=206;:status=304;:status=400;:status=404;:status=500;\
      accept-charset;accept-encoding=gzip, deflate;accept-language;accept-ranges;accept;\
      access-control-allow-origin;age;allow;authorization;cache-control;content-disposition;\
      content-encoding;content-language;content-length;content-location;content-range;content-type;\
      cookie;date;etag;expect;expires;from;host;if-match;if-modified-since;if-none-match;if-range;\
      if-unmodified-since;last-modified;link;location;max-forwards;proxy-authenticate;\
      proxy-authorization;range;referer;refresh;retry-after;server;set-cookie;\
      strict-transport-security;transfer-encoding;user-agent;vary;via;www-authenticate\
      """
              .split(";"));

  static final int SIZE = ENTRIES.size();

  /** Open addressing, and mostly empty. */
  private static final @Nullable FieldName[] NAMES = new FieldName[512];

  private static final HeaderField[] FIELDS = new HeaderField[SIZE];

  static {
    for (int i = 0; i < SIZE; i++) {
      String[] parts = ENTRIES.get(i).split("=", 2);
      byte[] line =
          (parts[0] + ": " + (parts.length == 1 ? "" : parts[1]) + "\r\n").getBytes(US_ASCII);
      FIELDS[i] = new HeaderField(learn(parts[0], i + 1), line, parts[0].length(), line.length, 0);
    }
    FieldName.INDEXED.forEach(name -> learn(name, 0));
    FieldName.CONNECTION_SPECIFIC.forEach(name -> learn(name, 0));
  }

  private StaticTable() {}

  private static FieldName learn(String text, int index) {
    int slot = slotOf(text.getBytes(US_ASCII), 0, text.length());
    FieldName name = requireNonNullElse(NAMES[slot], FieldName.of(text, index));
    NAMES[slot] = name;
    return name;
  }

  private static int slotOf(byte[] bytes, int start, int end) {
    int slot = (end - start) * 61 + Syntax.lower(bytes[start]) * 7 + Syntax.lower(bytes[end - 1]);
    for (; ; slot++) {
      FieldName name = NAMES[slot & (NAMES.length - 1)];
      if (name == null || Syntax.spells(bytes, start, end, name.text())) {
        return slot & (NAMES.length - 1);
      }
    }
  }

  /** It matches in any letter case. */
  static FieldName name(byte[] bytes, int start, int end) {
    return start == end
        ? FieldName.UNKNOWN
        : requireNonNullElse(NAMES[slotOf(bytes, start, end)], FieldName.UNKNOWN);
  }

  static FieldName name(String text) {
    return name(text.getBytes(US_ASCII), 0, text.length());
  }

  /** The first index is 1. */
  static HeaderField get(int index) {
    return FIELDS[index - 1];
  }

  /** Returns zero if it has no such entry. */
  static int indexOf(FieldName name, byte[] value, int start, int end) {
    for (int index = name.index();
        index > 0 && index <= SIZE && get(index).isNamed(name);
        index++) {
      if (get(index).hasValue(value, start, end)) {
        return index;
      }
    }
    return 0;
  }
}
