package io.pollux.http.internal;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.core.Output;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;
import java.util.function.IntPredicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Header or trailer fields, as the public {@code Headers} documents them. Immutable. */
public final class Fields {
  /** In place of a Content-Length. */
  public static final long UNKNOWN_LENGTH = -1;

  public static final Fields NONE = new Fields(new byte[0], 0, 0, 0);

  private static final Pattern WEIGHT = Pattern.compile("[qQ] ?= ?(0?\\.\\d+|0\\.?|1(?:\\.0*)?)");
  private static final int FRAMING = Field.CONTENT_LENGTH.bit | Field.TRANSFER_ENCODING.bit;
  private static final List<String> HOP_BY_HOP =
      List.of(
          "Connection",
          "Keep-Alive",
          "Proxy-Connection",
          "Proxy-Authenticate",
          "Proxy-Authorization",
          "TE",
          "Transfer-Encoding",
          "Upgrade");

  /**
   * A recipient that merged these into the head would frame, route or authorise the message anew.
   */
  private static final List<String> HEAD_ONLY =
      List.of(
          "Host",
          "Content-Length",
          "Trailer",
          "Expect",
          "Max-Forwards",
          "Authorization",
          "WWW-Authenticate",
          "Cookie",
          "Set-Cookie",
          "Content-Type",
          "Content-Encoding",
          "Content-Range",
          "Range",
          "Cache-Control",
          "Location",
          "Forwarded",
          "X-Forwarded-For");

  /** Valid lines as they are on the wire, so that no text is made of a field that nobody reads. */
  private final byte[] bytes;

  private final int start;
  private final int end;

  /** The bits of the {@link Field}s that are here. */
  private final int fields;

  public Fields(byte[] bytes, int start, int end, int fields) {
    this.bytes = bytes;
    this.start = start;
    this.end = end;
    this.fields = fields;
  }

  public static Fields of(String... namesAndValues) {
    if (namesAndValues.length % 2 != 0) {
      throw new IllegalArgumentException("the last header has a name and no value");
    }
    Output lines = new Output();
    int fields = 0;
    for (int i = 0; i < namesAndValues.length; i += 2) {
      String name = Syntax.require(Syntax.TOKEN, namesAndValues[i], "a header's name");
      String value = Syntax.require(Syntax.VALUE, namesAndValues[i + 1], "the value of " + name);
      byte[] line = (name + ": " + value + "\r\n").getBytes(ISO_8859_1);
      fields |= Field.named(line, 0, name.length()).bit;
      lines.write(line);
    }
    return new Fields(lines.toByteArray(), 0, lines.size(), fields);
  }

  /** Reads the value of a Content-Length. {@code earlier} is that of another such field. */
  public static long parseLength(long earlier, byte[] bytes, int start, int end) throws BadMessage {
    if (earlier != UNKNOWN_LENGTH) {
      throw new BadMessage("there is more than one Content-Length");
    }
    if (start == end || Syntax.skip(Syntax.DIGIT, bytes, start) != end) {
      throw new BadMessage("Content-Length is not one number");
    }
    try {
      return Long.parseLong(Syntax.text(bytes, start, end));
    } catch (NumberFormatException _) {
      throw new BadMessage("Content-Length does not fit in 63 bits");
    }
  }

  public @Nullable String first(String name) {
    int line = find(name, start);
    return line == end ? null : valueAt(line);
  }

  public List<String> all(String name) {
    List<String> values = new ArrayList<>();
    for (int line = find(name, start); line < end; line = find(name, next(line))) {
      values.add(valueAt(line));
    }
    return List.copyOf(values);
  }

  public boolean lists(String name, String item) {
    return items(name).stream().anyMatch(item::equalsIgnoreCase);
  }

  /** RFC 9110, section 12.4.2. A weight that is malformed counts as zero. */
  public double quality(String name, String item) {
    double ofAny = 0;
    for (String listed : items(name)) {
      String[] parts = listed.split(";", 2);
      Matcher weight = WEIGHT.matcher(parts.length == 1 ? "q=1" : parts[1].trim());
      double quality = weight.matches() ? Double.parseDouble(weight.group(1)) : 0;
      if (parts[0].trim().equalsIgnoreCase(item)) {
        return quality;
      }
      ofAny = parts[0].trim().equals("*") ? quality : ofAny;
    }
    return ofAny;
  }

  public boolean isEmpty() {
    return start == end;
  }

  public void forEach(BiConsumer<String, String> action) {
    for (int line = start; line < end; line = next(line)) {
      action.accept(Syntax.text(bytes, line, colon(line)), valueAt(line));
    }
  }

  public Fields with(String name, String value) {
    return without(name).plus(name, value);
  }

  public Fields plus(String name, String value) {
    Fields added = of(name, value);
    if (isEmpty()) {
      return added;
    }
    byte[] joined = Arrays.copyOfRange(bytes, start, end + added.end);
    System.arraycopy(added.bytes, 0, joined, end - start, added.end);
    return new Fields(joined, 0, joined.length, fields | added.fields);
  }

  /** Returns a copy that also has those of {@code defaults} whose names it lacks. */
  public Fields withDefaults(Fields defaults) {
    Fields all = this;
    for (int line = defaults.start; line < defaults.end; line = defaults.next(line)) {
      String name = Syntax.text(defaults.bytes, line, defaults.colon(line));
      all = find(name, start) == end ? all.plus(name, defaults.valueAt(line)) : all;
    }
    return all;
  }

  public Fields without(String name) {
    return find(name, start) == end ? this : dropping(line -> isNamed(line, name));
  }

  public Fields endToEnd() {
    return withoutHopByHop(this);
  }

  /** Returns those that may follow a body with this head: RFC 9110, section 6.5.1. */
  public Fields asTrailersAfter(Fields head) {
    if (isEmpty()) {
      return this;
    }
    Fields passed = endToEnd().withoutHopByHop(head);
    return passed.dropping(line -> passed.isAnyOf(line, HEAD_ONLY));
  }

  private Fields withoutHopByHop(Fields head) {
    Set<String> listed = head.connectionOptions();
    return dropping(line -> isAnyOf(line, HOP_BY_HOP) || isAmong(line, listed));
  }

  private Set<String> connectionOptions() {
    Set<String> listed = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
    if (has(Field.CONNECTION)) {
      listed.addAll(items(Field.CONNECTION.title));
      listed.remove("keep-alive");
    }
    return listed;
  }

  private boolean isAmong(int line, Set<String> names) {
    return !names.isEmpty() && names.contains(Syntax.text(bytes, line, colon(line)));
  }

  private boolean isAnyOf(int line, List<String> names) {
    for (String name : names) {
      if (isNamed(line, name)) {
        return true;
      }
    }
    return false;
  }

  /** Returns a copy without those that a Connection field names, but for TE. */
  public Fields withoutConnectionOptions() {
    if (!has(Field.CONNECTION)) {
      return this;
    }
    Set<String> listed = connectionOptions();
    listed.remove("TE");
    return dropping(line -> isAmong(line, listed));
  }

  /** Sees a line from {@code start}, and its value without the spaces around that. */
  public interface LineVisitor {
    void visit(byte[] bytes, int start, int colon, int valueStart, int valueEnd);
  }

  /** The visitor must not change the bytes. */
  public void forEachLine(LineVisitor visitor) {
    for (int line = start, next; line < end; line = next) {
      int colon = colon(line);
      next = next(colon);
      int valueStart = colon + 1;
      int valueEnd = next - 2;
      while (valueStart < valueEnd && Syntax.isSpace(bytes[valueStart])) {
        valueStart++;
      }
      while (valueStart < valueEnd && Syntax.isSpace(bytes[valueEnd - 1])) {
        valueEnd--;
      }
      visitor.visit(bytes, line, colon, valueStart, valueEnd);
    }
  }

  /** Returns the size of the lines. */
  public int size() {
    return end - start;
  }

  public boolean saysClose() {
    return has(Field.CONNECTION) && lists(Field.CONNECTION.title, "close");
  }

  public boolean has(Field field) {
    return (fields & field.bit) != 0;
  }

  public List<String> items(String name) {
    return Syntax.items(String.join(",", all(name)));
  }

  /** Appends the fields, but for those that frame a body: only its sender knows how it will be. */
  public void writeTo(Output output) {
    if ((fields & FRAMING) == 0) {
      output.write(bytes, start, end - start);
      return;
    }
    for (int line = start, next; line < end; line = next) {
      next = next(line);
      if (!isNamed(line, Field.CONTENT_LENGTH.title)
          && !isNamed(line, Field.TRANSFER_ENCODING.title)) {
        output.write(bytes, line, next - line);
      }
    }
  }

  private Fields dropping(IntPredicate unwanted) {
    byte[] kept = new byte[end - start];
    int size = 0;
    int keptFields = 0;
    for (int line = start, next; line < end; line = next) {
      next = next(line);
      if (!unwanted.test(line)) {
        System.arraycopy(bytes, line, kept, size, next - line);
        size += next - line;
        keptFields |= Field.named(bytes, line, colon(line)).bit;
      }
    }
    return new Fields(kept, 0, size, keptFields);
  }

  private int find(String name, int from) {
    int line = from;
    while (line < end && !isNamed(line, name)) {
      line = next(line);
    }
    return line;
  }

  private boolean isNamed(int line, String name) {
    int nameEnd = line + name.length();
    return nameEnd < end
        && bytes[nameEnd] == ':'
        && Syntax.spells(bytes, line, nameEnd, name)
        && colon(line) == nameEnd;
  }

  private int colon(int line) {
    return Syntax.skipName(bytes, line);
  }

  private int next(int line) {
    return Syntax.skipValue(bytes, line) + 2;
  }

  private String valueAt(int line) {
    return Syntax.text(bytes, colon(line) + 1, next(line) - 2).trim();
  }

  @Override
  public String toString() {
    return Syntax.text(bytes, start, end).replace("\r", "");
  }
}
