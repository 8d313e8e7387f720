package io.pollux.http.internal.h1;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Field;
import io.pollux.http.internal.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Rewrites the lines of a sloppy server as a strict parser wants them, so that its response can be
 * read, and a proxy passes on a clean one. What could be framed in two ways stays an error.
 */
final class SloppyLines {
  private static final Pattern LINE_END = Pattern.compile("\r?\n");
  private static final Pattern CONTROL = Pattern.compile("[\\x00-\\x08\\x0a-\\x1f\\x7f]");
  private static final Pattern LEADING_ZEROS = Pattern.compile("^0+(?=.)");
  private static final Pattern STATUS_LINE =
      Pattern.compile("(\\S++)\\s++(\\S++).*", Pattern.DOTALL);

  private SloppyLines() {}

  /** Takes a status line and its fields, up to the empty line. */
  static byte[] cleanHead(byte[] head) throws BadMessage {
    String[] parts = LINE_END.split(new String(head, ISO_8859_1), 2);
    String status = STATUS_LINE.matcher(parts[0]).replaceFirst("$1 $2");
    return (status + "\r\n" + clean(parts[1])).getBytes(ISO_8859_1);
  }

  static byte[] cleanTrailers(byte[] trailers) throws BadMessage {
    return clean(new String(trailers, ISO_8859_1)).getBytes(ISO_8859_1);
  }

  private static String clean(String lines) throws BadMessage {
    StringBuilder clean = new StringBuilder();
    List<String> lengths = new ArrayList<>();
    List<String> codings = new ArrayList<>();
    for (String line : unfold(lines)) {
      int colon = line.indexOf(':');
      if (colon < 0) {
        throw new BadMessage("a header line has no colon");
      }
      String name = line.substring(0, colon).trim(); // RFC 9112, section 5.1
      String value = line.substring(colon + 1);
      if (name.equalsIgnoreCase(Field.CONTENT_LENGTH.title)) {
        lengths.add(value);
      } else if (name.equalsIgnoreCase(Field.TRANSFER_ENCODING.title)) {
        codings.add(value);
      } else if (!name.isEmpty() && Syntax.isAll(Syntax.TOKEN, name)) {
        clean.append(name).append(':').append(value).append("\r\n");
      }
    }
    // RFC 9110, section 8.6 lets equal lengths stand for one. Unequal ones stay, to be refused.
    Stream<String> distinct =
        items(lengths).map(length -> LEADING_ZEROS.matcher(length).replaceFirst("")).distinct();
    if (!lengths.isEmpty()) {
      append(clean, Field.CONTENT_LENGTH, distinct.toList());
    }
    List<String> real =
        items(codings).filter(coding -> !coding.equalsIgnoreCase("identity")).toList();
    if (!real.isEmpty() || (!codings.isEmpty() && !lengths.isEmpty())) {
      append(clean, Field.TRANSFER_ENCODING, real);
    }
    return clean.append("\r\n").toString();
  }

  /**
   * A line that begins with a blank goes on from the one before (section 5.2), and is dropped if
   * there is none (section 2.2). Control characters become spaces: RFC 9110, section 5.5.
   */
  private static List<String> unfold(String lines) {
    List<StringBuilder> joined = new ArrayList<>();
    for (String raw : LINE_END.split(lines, 0)) {
      String line = CONTROL.matcher(raw).replaceAll(" ");
      if (!line.isEmpty() && !Syntax.isSpace((byte) line.charAt(0))) {
        joined.add(new StringBuilder(line));
      } else if (!joined.isEmpty()) {
        joined.getLast().append("  ").append(line);
      }
    }
    return joined.stream().map(StringBuilder::toString).toList();
  }

  private static Stream<String> items(List<String> values) {
    return Syntax.items(String.join(",", values)).stream();
  }

  private static void append(StringBuilder clean, Field field, List<String> items) {
    clean.append(field.title).append(": ").append(String.join(",", items)).append("\r\n");
  }
}
