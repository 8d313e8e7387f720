package io.pollux.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.pollux.http.internal.BadMessage;
import io.pollux.http.internal.Fields;
import java.util.List;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/**
 * Header or trailer fields, in their order. Immutable. Names match in any letter case, and values
 * are ISO 8859-1. A name or a value that could break out of its field, as with a line break, is
 * refused with an {@link IllegalArgumentException}.
 */
public final class Headers {
  static final Headers NONE = new Headers(Fields.NONE);

  final Fields fields;

  /** Found when it is first wanted. */
  private @Nullable String charsetName;

  private Headers(Fields fields) {
    this.fields = fields;
  }

  static Headers of(Fields fields) {
    return fields.isEmpty() ? NONE : new Headers(fields);
  }

  /** Returns fields from a name, its value, the next name, and so on. */
  public static Headers of(String... namesAndValues) {
    return of(Fields.of(namesAndValues));
  }

  /** Returns the value of the first field with this name, or null. */
  public @Nullable String first(String name) {
    return fields.first(name);
  }

  /** Returns the value of each field with this name. It splits none at its commas. */
  public List<String> all(String name) {
    return fields.all(name);
  }

  /**
   * Returns whether the comma-separated fields with this name list {@code item}, in any letter
   * case.
   */
  public boolean lists(String name, String item) {
    return fields.lists(name, item);
  }

  /**
   * Returns the weight from 0 to 1 that a field such as Accept-Encoding gives {@code item}, by its
   * name or else by {@code *}. It is zero if neither is listed.
   */
  public double quality(String name, String item) {
    return fields.quality(name, item);
  }

  /** Returns the number in Content-Length, or -1 unless there is one such field, with a number. */
  public long contentLength() {
    byte[] value = String.join(",", all("Content-Length")).getBytes(ISO_8859_1);
    try {
      return value.length == 0
          ? -1
          : Fields.parseLength(Fields.UNKNOWN_LENGTH, value, 0, value.length);
    } catch (BadMessage _) {
      return -1;
    }
  }

  String charsetName() {
    String name = charsetName;
    if (name == null) {
      name = TextCoding.nameIn(first("Content-Type"));
      charsetName = name;
    }
    return name;
  }

  /** Returns whether there is no field. */
  public boolean isEmpty() {
    return fields.isEmpty();
  }

  /** Gives {@code action} the name and the value of each field. */
  public void forEach(BiConsumer<String, String> action) {
    fields.forEach(action);
  }

  /** Returns a copy in which this is the only field with its name. */
  public Headers with(String name, String value) {
    return of(fields.with(name, value));
  }

  /** Returns a copy with one more field, whether or not others have its name. */
  public Headers plus(String name, String value) {
    return of(fields.plus(name, value));
  }

  /** Returns a copy with no field of this name. */
  public Headers without(String name) {
    return of(fields.without(name));
  }

  /**
   * Returns a copy for a proxy to pass on: without the fields that concern one connection alone.
   */
  public Headers endToEnd() {
    return of(fields.endToEnd());
  }

  /** Returns a line for each field. */
  @Override
  public String toString() {
    return fields.toString();
  }
}
