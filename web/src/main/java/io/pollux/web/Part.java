package io.pollux.web;

import io.pollux.web.internal.FormParser;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** A field or a file of a form. Its content can be read once, before the next part is taken. */
public final class Part {
  private final FormParser.Head head;
  private final FormReader.Content content;

  Part(FormParser.Head head, FormReader.Content content) {
    this.head = head;
    this.content = content;
  }

  /** Returns the name of its field. */
  public String name() {
    return head.name();
  }

  /**
   * Returns what the client calls the file: null for a plain field, and empty if none was chosen.
   * It is the client's text and may be {@code ../../x}, so never make a path of it.
   */
  public @Nullable String fileName() {
    return head.fileName();
  }

  /** Returns the type that the client gave it, or null. */
  public @Nullable String contentType() {
    return head.contentType();
  }

  /** Returns the content as it arrives. */
  public InputStream stream() {
    return content;
  }

  /** Writes the content to a new file, and returns its size. If that fails, no file is left. */
  public long saveTo(Path file) throws IOException {
    OutputStream created = Files.newOutputStream(file, StandardOpenOption.CREATE_NEW);
    try (created) {
      return content.transferTo(created);
    } catch (IOException | RuntimeException e) {
      Files.deleteIfExists(file);
      throw e;
    }
  }

  /** Returns the content, within {@link FormLimits.Builder#maxMemoryBytes}. */
  public byte[] bytes() throws IOException {
    return content.readWhole();
  }

  /** Returns the {@link #bytes} as text. If they are not UTF-8, the request is answered 400. */
  public String text() throws IOException {
    return FormParser.text(bytes());
  }
}
