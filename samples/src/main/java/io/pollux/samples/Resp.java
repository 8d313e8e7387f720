package io.pollux.samples;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;

/** A value of Redis's protocol, RESP2. A command is an array of bulk strings. */
sealed interface Resp {
  Resp OK = new Status("OK");
  Resp NIL = new Nil();

  record Status(String text) implements Resp {}

  record Failure(String text) implements Resp {}

  record Count(long value) implements Resp {}

  @SuppressWarnings("ArrayRecordComponent") // never changed or compared
  record Bulk(byte[] bytes) implements Resp {
    /** One character for each byte, so that any key can be a string. */
    String key() {
      return new String(bytes, ISO_8859_1);
    }
  }

  record Nil() implements Resp {}

  record Array(List<Resp> items) implements Resp {}

  static Resp command(List<String> words) {
    return new Array(words.stream().<Resp>map(word -> new Bulk(word.getBytes(UTF_8))).toList());
  }
}
