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

/** A range of a file, which a connection sends without reading it. */
final class FileBody extends Body {
  private final Path file;
  private final long position;
  private final long length;

  private FileBody(Path file, long position, long length) {
    this.file = file;
    this.position = position;
    this.length = length;
  }

  static FileBody of(Path file, long position, long length) throws IOException {
    BasicFileAttributes found = Files.readAttributes(file, BasicFileAttributes.class);
    if (!found.isRegularFile()) {
      throw new FileSystemException(file.toString(), null, "not a regular file");
    }
    if (!Files.isReadable(file)) {
      throw new AccessDeniedException(file.toString(), null, "not readable");
    }
    return new FileBody(file, checkFromIndexSize(position, length, found.size()), length);
  }

  @Override
  public long length() {
    return length;
  }

  void sendTo(Connection connection) throws IOException {
    connection.sendFile(file, position, length);
  }

  @Override
  Conduit open() {
    return Body.writtenBy(
            length,
            writer -> {
              try (FileChannel channel = FileChannel.open(file)) {
                WritableByteChannel target = Channels.newChannel(writer);
                for (long sent = 0, step = 1; sent < length && step > 0; sent += step) {
                  step = channel.transferTo(position + sent, length - sent, target);
                }
              }
            })
        .open();
  }
}
