package io.pollux.web;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.pollux.http.Body;
import io.pollux.http.Request;
import java.io.IOException;
import java.net.URLEncoder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.UUID;

/**
 * A form for a client to send: urlencoded, or multipart once it has a file. For one thread at a
 * time.
 *
 * {@snippet :
 * client.send(new FormData().field("title", "Holiday").file("photo", path, "image/jpeg").postTo(url));
 * }
 */
public final class FormData {
  private final List<Entry> entries = new ArrayList<>();
  private final StringJoiner urlencoded = new StringJoiner("&");
  private boolean multipart;

  private record Entry(String head, long length, Body.Producer content) {}

  /** Makes an empty form. */
  public FormData() {}

  /** Adds a field. */
  public FormData field(String name, String value) {
    urlencoded.add(URLEncoder.encode(name, UTF_8) + "=" + URLEncoder.encode(value, UTF_8));
    entries.add(
        new Entry(disposition(name), value.getBytes(UTF_8).length, out -> out.write(value)));
    return this;
  }

  /**
   * Adds a file, which is read as it is sent. If its size has changed by then, the request fails.
   */
  public FormData file(String name, Path file, String type) throws IOException {
    return file(
        name,
        String.valueOf(file.getFileName()),
        type,
        Files.size(file),
        out -> Files.copy(file, out));
  }

  /** Adds a copy of {@code content} as a file. */
  public FormData file(String name, String fileName, byte[] content, String type) {
    byte[] copy = content.clone();
    return file(name, fileName, type, copy.length, out -> out.write(copy));
  }

  private FormData file(
      String name, String fileName, String type, long length, Body.Producer content) {
    if (!type.matches("[ -~]+")) {
      throw new IllegalArgumentException("the type of a file must be printable ASCII");
    }
    entries.add(
        new Entry(
            disposition(name) + "; filename=" + quote(fileName) + "\r\nContent-Type: " + type,
            length,
            content));
    return multipart();
  }

  /** Makes the form multipart, even if it has no file. */
  public FormData multipart() {
    multipart = true;
    return this;
  }

  /** Returns a POST of the form as it is now, which can be sent any number of times. */
  public Request postTo(String url) {
    if (!multipart) {
      return Request.post(url, Body.of(urlencoded.toString()))
          .withHeader("Content-Type", "application/x-www-form-urlencoded");
    }
    String boundary = UUID.randomUUID().toString();
    return Request.post(url, joined(boundary))
        .withHeader("Content-Type", "multipart/form-data; boundary=" + boundary);
  }

  private Body joined(String boundary) {
    List<Entry> framed =
        entries.stream()
            .map(
                it ->
                    new Entry(
                        "--" + boundary + "\r\n" + it.head + "\r\n\r\n", it.length, it.content))
            .toList();
    String end = "--" + boundary + "--\r\n";
    long length =
        end.length()
            + framed.stream().mapToLong(it -> it.head.getBytes(UTF_8).length + it.length + 2).sum();
    return Body.repeatable(
        length,
        out -> {
          for (Entry entry : framed) {
            out.write(entry.head);
            entry.content.writeTo(out);
            out.write("\r\n");
          }
          out.write(end);
        });
  }

  private static String disposition(String name) {
    return "Content-Disposition: form-data; name=" + quote(name);
  }

  /** As the HTML standard has browsers do it. */
  private static String quote(String text) {
    return '"' + text.replace("\"", "%22").replace("\r", "%0D").replace("\n", "%0A") + '"';
  }
}
