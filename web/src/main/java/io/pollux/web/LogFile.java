package io.pollux.web;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Appends to whichever file has a name, so that a log can be rotated by renaming it. */
final class LogFile extends OutputStream {
  private final Path path;
  private OutputStream file;
  private @Nullable Object key;

  LogFile(Path path) throws IOException {
    this.path = path;
    file = open();
    key = currentKey();
  }

  private OutputStream open() throws IOException {
    return Files.newOutputStream(path, StandardOpenOption.CREATE, StandardOpenOption.APPEND);
  }

  private @Nullable Object currentKey() throws IOException {
    try {
      return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
    } catch (NoSuchFileException _) {
      return null;
    }
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes, int offset, int length) throws IOException {
    if (key == null || !Objects.equals(key, currentKey())) {
      OutputStream rotated = file;
      file = open();
      rotated.close();
      key = currentKey();
    }
    file.write(bytes, offset, length);
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
