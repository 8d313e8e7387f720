package io.pollux.http;

import static java.util.Objects.checkFromIndexSize;

import io.pollux.core.Connection;
import java.io.IOException;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.channels.WritableByteChannel;
import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Objects;

/** A range of a file, which a connection sends without reading it. */
final class FileBody extends Body {
  private final Path file;
  private final BasicFileAttributes found;
  private final long position;
  private final long length;

  private FileBody(Path file, BasicFileAttributes found, long position, long length) {
    this.found = found;
    this.file = file;
    this.position = position;
    this.length = length;
  }

  static FileBody of(Path file, BasicFileAttributes found, long position, long length)
      throws IOException {
    if (!found.isRegularFile()) {
      throw new FileSystemException(file.toString(), null, "not a regular file");
    }
    if (!Files.isReadable(file)) {
      throw new AccessDeniedException(file.toString(), null, "not readable");
    }
    return new FileBody(file, found, checkFromIndexSize(position, length, found.size()), length);
  }

  @Override
  public long length() {
    return length;
  }

  void sendTo(Connection connection) throws IOException {
    connection.sendFile(file, position, length);
    requireSameFile();
  }

  /** Call this after opening it. Another file at its path would pass for it, cut to its length. */
  private void requireSameFile() throws IOException {
    if (!Objects.equals(
        found.fileKey(), Files.readAttributes(file, BasicFileAttributes.class).fileKey())) {
      throw new FileSystemException(
          file.toString(), null, "it was replaced after its body was made");
    }
  }

  @Override
  Conduit open() {
    return Body.writtenBy(
            length,
            writer -> {
              try (FileChannel channel = FileChannel.open(file)) {
                requireSameFile();
                WritableByteChannel target = Channels.newChannel(writer);
                for (long sent = 0, step = 1; sent < length && step > 0; sent += step) {
                  step = channel.transferTo(position + sent, length - sent, target);
                }
              }
            })
        .open();
  }
}
